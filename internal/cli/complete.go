package cli

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/query/syntax"
)

// completionTime is how long the Tab key may spend on reading names.
const completionTime = time.Second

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
func (a *app) storedNames(ctx context.Context) (stored []rollcall.EventInfo) {
	db, err := rollcall.Open(a.dir, rollcall.Options{Memory: a.memory.apply(), MustExist: true, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil
	}
	defer func() { _ = db.Close() }()
	ctx, cancel := context.WithTimeout(ctx, completionTime)
	defer cancel()
	_ = a.run(db, func(db *rollcall.DB) (err error) {
		stored, err = db.Events(ctx)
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
	for _, e := range a.storedNames(cmd.Context()) {
		choice := before + syntax.Quote(e.Name)
		if e.Kind == rollcall.KindEvent {
			choice += "["
		}
		if strings.HasPrefix(choice, typed) {
			choices = append(choices, choice)
		}
	}
	return choices, directive
}

// completeEvent completes a first argument that names an event.
func (a *app) completeEvent(cmd *cobra.Command, args []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	for _, e := range a.storedNames(cmd.Context()) {
		if e.Kind == rollcall.KindEvent && strings.HasPrefix(e.Name, typed) && printable(e.Name) == e.Name {
			choices = append(choices, e.Name)
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

func completeSetting(_ *cobra.Command, args []string, _ string) (choices []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		choices = settingKeys()
	} else if s, err := findSetting(args[0]); err == nil && len(args) == 1 {
		choices = s.choices
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
