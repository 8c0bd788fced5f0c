package cli

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/query/syntax"
)

// How long the Tab key may spend on reaching a database, and then on reading names.
const completionReachTime, completionTime = 5 * time.Second, time.Second

func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	cmd, _, err := root.Find([]string{"completion"})
	cobra.CheckErr(err)
	cmd.Short = "Print a script that completes commands, flags and names in a shell"
	cmd.Example = `  source <(rollcall completion bash)
  rollcall completion fish > ~/.config/fish/completions/rollcall.fish`
}

func completeFlag(cmd *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// storedNames gives up silently, rather than make a directory or wait for one.
func (a *app) storedNames(cmd *cobra.Command) (stored []rollcall.EventInfo) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionReachTime)
	defer cancel()
	if a.resolve(cmd) != nil {
		return nil
	}
	h, err := a.reach(ctx, rollcall.Options{MustExist: true, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil
	}
	defer func() { _ = h.close() }()
	ctx, cancel = context.WithTimeout(cmd.Context(), completionTime)
	defer cancel()
	_ = a.run(h, func(db api.Database) (err error) {
		stored, _, err = db.EventsPage(ctx, 0, rollcall.DefaultEvents)
		return err
	})
	return stored
}

// completeQuery completes the name at the end of a query. An event comes with the start of its window.
func (a *app) completeQuery(cmd *cobra.Command, _ []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	if inWindow := strings.LastIndex(typed, "[") > strings.LastIndex(typed, "]"); inWindow {
		return nil, directive
	}
	before := typed[:strings.LastIndexAny(typed, " (,'")+1]
	for _, e := range a.storedNames(cmd) {
		choice := before + syntax.Quote(e.Name)
		if e.Kind == rollcall.KindEvent {
			choice += "["
		}
		if e.Kind != rollcall.KindUV && strings.HasPrefix(choice, typed) {
			choices = append(choices, choice)
		}
	}
	return choices, directive
}

// completeWith offers what spell makes of each stored name, unless that is empty.
func (a *app) completeWith(directive cobra.ShellCompDirective, spell func(rollcall.EventInfo) string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
		for _, e := range a.storedNames(cmd) {
			if choice := spell(e); choice != "" && strings.HasPrefix(choice, typed) && printable(choice) == choice {
				choices = append(choices, choice)
			}
		}
		slices.Sort(choices)
		return slices.Compact(choices), directive | cobra.ShellCompDirectiveNoFileComp
	}
}

// completeName completes a plain name of some kinds.
func (a *app) completeName(kinds ...rollcall.Kind) cobra.CompletionFunc {
	return a.completeWith(cobra.ShellCompDirectiveDefault, func(e rollcall.EventInfo) string {
		if !slices.Contains(kinds, e.Kind) {
			return ""
		}
		return e.Name
	})
}

// completeSubject completes a name as a query writes it, and leaves the cursor where a window may follow.
func (a *app) completeSubject(kind rollcall.Kind) cobra.CompletionFunc {
	return a.completeWith(cobra.ShellCompDirectiveNoSpace, func(e rollcall.EventInfo) string {
		if e.Kind != kind {
			return ""
		}
		return syntax.Quote(e.Name)
	})
}

// completePrefix completes what some segments' names have before a colon.
func (a *app) completePrefix() cobra.CompletionFunc {
	return a.completeWith(cobra.ShellCompDirectiveDefault, func(e rollcall.EventInfo) string {
		if prefix, _, found := strings.Cut(e.Name, ":"); found && e.Kind == rollcall.KindSegment {
			return prefix
		}
		return ""
	})
}

// firstThen completes the first argument in one way, and the others in another.
func firstThen(first, others cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) == 0 {
			return first(cmd, args, typed)
		}
		return others(cmd, args, typed)
	}
}

func completeSetting(_ *cobra.Command, args []string, _ string) (choices []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		choices = settingKeys()
	} else if s, err := findSetting(args[0]); err == nil && len(args) == 1 {
		choices = s.choices
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
