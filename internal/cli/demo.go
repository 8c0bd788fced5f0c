package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/table"
	"github.com/rollcall/rollcall/internal/workload"
)

const (
	// The defaults give first answers within about three seconds on two cores.
	demoUsers, demoDays = 5_000_000, 365
	// With fewer users, a segment or an event could be empty and so not exist.
	minDemoUsers, maxDemoUsers = 10_000, 1_000_000_000
	maxDemoDays                = 3660
)

var demoQuestions = []struct{ question, query string }{
	{"Active today", "login[today]"},
	{"Active in 30 days", "login[last 30d]"},
	{"Ever active", "login[..]"},
	{"New this week", "first(login[last 7d])"},
	{"Here every day", "every(login[last 7d])"},
	{"Regulars", "atleast(10, login[last 30d])"},
	{"VIP buyers in China", "buy[..] and vip and country:cn"},
	{"Gone quiet", "login[..] and not login[last 30d]"},
}

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Make a population, and time some questions about it",
		Long: `Make a population that logs in and buys up to today, and time some questions about it.

The demo never touches your data. It works in a temporary directory, which it removes.
To keep the population and ask your own questions, give --data a new or empty directory.`,
		Example: `  rollcall demo
  rollcall demo --users 100000000 --data ./demo-data`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	users, days := demoUsers, demoDays
	cmd.Flags().Var(within(&users, minDemoUsers, maxDemoUsers), "users", "users in the population")
	cmd.Flags().Var(within(&days, 1, maxDemoDays), "days", "days of history")
	cmd.Flags().Bool("no-serve", false, "end after the answers, as the demo does anyway: it has no dashboard to serve")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		people := workload.Population{Users: uint64(users), Days: days}
		if cmd.Flags().Changed("data") {
			if isVacant(a.dir) {
				return a.keptDemo(cmd.Context(), people)
			}
			say(printable(a.dir) + " is not new, so the demo leaves it alone and uses a temporary directory.")
		}
		return a.temporaryDemo(cmd.Context(), people)
	}
	return cmd
}

func isVacant(dir string) bool {
	entries, err := os.ReadDir(dir)
	return errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0
}

func (a *app) keptDemo(ctx context.Context, people workload.Population) error {
	if err := a.runDemo(ctx, a.useOrCreate, people); err != nil {
		return err
	}
	say("Ask your own questions:")
	say("  " + a.command("events"))
	say("  " + a.command("count", "buy[last 90d] and not vip"))
	say("  " + a.command("series", "login", "--rolling", "30", "--by", "country"))
	say("  " + a.command("users", "every(login[last 7d]) and country:br", "--limit", "10"))
	return nil
}

func (a *app) temporaryDemo(ctx context.Context, people workload.Population) (err error) {
	if a.dir, err = os.MkdirTemp("", "rollcall-demo-"); err != nil {
		return err
	}
	if err := errors.Join(a.runDemo(ctx, a.useScratch, people), os.RemoveAll(a.dir)); err != nil {
		return err
	}
	say("Keep a population to query: rollcall demo --data ./demo-data")
	say("Or load your own activity:  rollcall import FILE")
	return nil
}

func (a *app) runDemo(ctx context.Context, use useFunc, people workload.Population) error {
	say(fmt.Sprintf("Making %s users and their activity over %s…", table.Count(people.Users).Pretty, english.Plural(people.Days, "day", "")))
	var (
		answers *table.Table
		cohorts result
	)
	err := use(ctx, func(db *rollcall.DB) error {
		if !db.Created() {
			return fmt.Errorf("another process has just made a database in %s", a.dir)
		}
		start := time.Now()
		entries, err := a.populate(ctx, db, people)
		if err != nil {
			return err
		}
		a.progress.clear()
		say(fmt.Sprintf("Stored and indexed %s entries in %s.", table.Count(entries).Pretty, table.Duration(time.Since(start)).Pretty))
		if answers, err = answerQuestions(ctx, db); err == nil && a.out.drawsPictures() {
			cohorts, err = followCohorts(ctx, db)
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := a.out.table(answers); err != nil || cohorts.table == nil {
		return err
	}
	say("")
	return a.out.result(cohorts)
}

// followCohorts gives a triangle, whose note is the command for it.
func followCohorts(ctx context.Context, db *rollcall.DB) (result, error) {
	const subject = "login[last 35d]"
	start := time.Now()
	retention, err := db.Retention(ctx, subject, rollcall.RetentionOptions{Per: rollcall.PerWeek})
	took := time.Since(start)
	r := retentionResult(retention, "")
	r.notes = []string{fmt.Sprintf("rollcall retention '%s' --per week took %s.", subject, table.Duration(took).Pretty)}
	return r, err
}

// answerQuestions times the first and only run of each query.
func answerQuestions(ctx context.Context, db *rollcall.DB) (*table.Table, error) {
	t := table.New(table.TextColumn("question"), table.TextColumn("query"), table.IntegerColumn("users"), table.DecimalColumn("time"))
	for _, q := range demoQuestions {
		start := time.Now()
		users, err := db.Count(ctx, q.query)
		if err != nil {
			return nil, err
		}
		took := time.Since(start)
		t.Add(table.Text(q.question), table.Text(q.query), table.Count(users), table.Duration(took))
	}
	return t, nil
}
