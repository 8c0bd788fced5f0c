package dashboard

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The modules keep to these forms, each on a line of its own.
var (
	importNames = regexp.MustCompile(`^import \{ (\w+(?:, \w+)*) \} from "(\.[^"]+)";$`)
	importAll   = regexp.MustCompile(`^import \* as (\w+) from "(\.[^"]+)";$`)
	exportName  = regexp.MustCompile(`^export ((?:const|class|function|async function) (\w+).*)$`)
)

// link returns a module and all that it imports as one script. A browser spends
// longer on asking for forty files, even from its cache, than on drawing a page.
func link(fsys fs.FS, entry string) (string, error) {
	l := linker{fsys: fsys, exports: map[string][]string{}}
	l.script.WriteString("const modules = {};\n")
	_, err := l.add(entry)
	return l.script.String(), err
}

type linker struct {
	fsys    fs.FS
	script  strings.Builder
	exports map[string][]string // of the modules in the script
	open    []string            // the modules that wait for their imports
}

// add makes a module into a function that returns its exports, and writes that after its imports.
func (l *linker) add(module string) (exports []string, err error) {
	if exports, added := l.exports[module]; added {
		return exports, nil
	}
	if slices.Contains(l.open, module) {
		return nil, fmt.Errorf("%s imports itself", module)
	}
	source, err := fs.ReadFile(l.fsys, module)
	if err != nil {
		return nil, err
	}
	l.open = append(l.open, module)
	lines := strings.Split(strings.ReplaceAll(string(source), "\r\n", "\n"), "\n")
	for i, line := range lines {
		if match := exportName.FindStringSubmatch(line); match != nil {
			lines[i], exports = match[1], append(exports, match[2])
		} else if strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "export ") {
			if lines[i], err = l.resolve(path.Dir(module), line); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", module, i+1, err)
			}
		}
	}
	l.open, l.exports[module] = l.open[:len(l.open)-1], exports
	fmt.Fprintf(&l.script, "\nmodules[%q] = (() => {\n%s\nreturn { %s };\n})();\n", module, strings.Join(lines, "\n"), strings.Join(exports, ", "))
	return exports, nil
}

// resolve adds the module that a line imports, and returns a declaration to take the line's place.
func (l *linker) resolve(dir, line string) (string, error) {
	if match := importAll.FindStringSubmatch(line); match != nil {
		module := path.Join(dir, match[2])
		_, err := l.add(module)
		return fmt.Sprintf("const %s = modules[%q];", match[1], module), err
	}
	match := importNames.FindStringSubmatch(line)
	if match == nil {
		return "", fmt.Errorf("unsupported form: %s", line)
	}
	module := path.Join(dir, match[2])
	exports, err := l.add(module)
	for name := range strings.SplitSeq(match[1], ", ") {
		if err == nil && !slices.Contains(exports, name) {
			err = fmt.Errorf("%s does not export %s", module, name)
		}
	}
	return fmt.Sprintf("const { %s } = modules[%q];", match[1], module), err
}
