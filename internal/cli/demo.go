package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/api"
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
		Short: "Make a population, time some questions about it, and serve its dashboard",
		Long: `Make a population that logs in and buys up to today, and time some questions about it.
Then serve its dashboard and API to this machine, until interrupted.

The demo never touches your data. It works in a temporary directory, which it removes.
To keep the population, give --data a new or empty directory, or --store an unused cluster.`,
		Example: `  rollcall demo
  rollcall demo --users 100000000 --data ./demo-data --no-serve`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		Annotations:       map[string]string{noServer: ""},
	}
	users, days := demoUsers, demoDays
	cmd.Flags().Var(within(&users, minDemoUsers, maxDemoUsers), "users", "users in the population")
	cmd.Flags().Var(within(&days, 1, maxDemoDays), "days", "days of history")
	address := cmd.Flags().String("http", "", "serve the dashboard on the loopback `ADDR` (default: "+defaultHTTPAddress+", or else a free port)")
	noServe := cmd.Flags().Bool("no-serve", false, "end after the answers")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		d := demo{app: a, people: workload.Population{Users: uint64(users), Days: days}, hosting: hosting{tell: say}}
		defer d.hosting.close()
		if !*noServe {
			if d.hosting.http, err = listenForDemo(cmd.Context(), *address); err != nil {
				return err
			}
		}
		if cmd.Flags().Changed("store") {
			return d.runKept(cmd.Context())
		}
		if a.store = ""; cmd.Flags().Changed("data") {
			if isVacant(a.dir) {
				return d.runKept(cmd.Context())
			}
			say(printable(a.dir) + " is not new, so the demo leaves it alone and uses a temporary directory.")
		}
		return d.runTemporary(cmd.Context())
	}
	return cmd
}

func listenForDemo(ctx context.Context, address string) (net.Listener, error) {
	var anyone access.Policy
	if address == "" {
		if listener, err := anyone.Listen(ctx, defaultHTTPAddress); err == nil {
			return listener, nil
		}
		address = "127.0.0.1:0"
	}
	listener, err := listen(ctx, anyone, "--http", address)
	if errors.Is(err, access.ErrNeedsPassword) {
		err = errors.New("the demo serves only this machine: keep it with --data, and share that with `rollcall serve --password-file`")
	}
	return listener, err
}

func isVacant(dir string) bool {
	entries, err := os.ReadDir(dir)
	return errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0
}

// A demo is one run of the command.
type demo struct {
	*app
	people  workload.Population
	hosting hosting
}

func (d demo) runKept(ctx context.Context) error {
	err := d.useOrCreate(ctx, func(db api.Database) error { return d.run(ctx, db) })
	if err == nil && d.hosting.http == nil {
		d.suggest("Ask your own questions:")
	}
	return err
}

func (d demo) runTemporary(ctx context.Context) (err error) {
	if d.dir, err = os.MkdirTemp("", "rollcall-demo-"); err != nil {
		return err
	}
	err = d.useScratch(ctx, func(db api.Database) error { return d.run(ctx, db) })
	if err := errors.Join(err, os.RemoveAll(d.dir)); err != nil {
		return err
	}
	say("Keep a population to query: rollcall demo --data ./demo-data")
	say("Or load your own activity:  rollcall import FILE")
	return nil
}

func (d demo) suggest(title string) {
	say(title)
	say("  " + d.command("events"))
	say("  " + d.command("count", "buy[last 90d] and not vip"))
	say("  " + d.command("series", "login", "--rolling", "30", "--by", "country"))
	say("  " + d.command("users", "every(login[last 7d]) and country:br", "--limit", "10"))
}

func (d demo) run(ctx context.Context, reached api.Database) error {
	opened, isLocal := reached.(api.Local)
	if !isLocal || !opened.Created() {
		return fmt.Errorf("there is a database in %s already, and the demo leaves it alone", d.location)
	}
	db := opened.DB
	say(fmt.Sprintf("Making %s users and their activity over %s…", table.Count(d.people.Users).Pretty, english.Plural(d.people.Days, "day", "")))
	start := time.Now()
	entries, err := d.populate(ctx, db, d.people)
	if err != nil {
		return err
	}
	d.progress.clear()
	say(fmt.Sprintf("Stored and indexed %s entries in %s.", table.Count(entries).Pretty, table.Duration(time.Since(start)).Pretty))
	if err := d.showAnswers(ctx, db); err != nil || d.hosting.http == nil {
		return err
	}
	say("")
	d.suggest("Ask your own questions in another terminal:")
	say("Stop with Ctrl-C.")
	return d.host(ctx, db, d.hosting)
}

func (d demo) showAnswers(ctx context.Context, db *rollcall.DB) error {
	answers, err := answerQuestions(ctx, db)
	if err != nil {
		return err
	}
	if err := d.out.table(answers); err != nil || !d.out.drawsPictures() {
		return err
	}
	cohorts, err := followCohorts(ctx, db)
	if err != nil {
		return err
	}
	say("")
	return d.out.result(cohorts)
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
