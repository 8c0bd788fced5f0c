package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

const redisPasswordEnv = "ROLLCALL_REDIS_PASSWORD"

const redisURLHelp = `The URL is redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or rediss://… for TLS. Other users of
this machine can see arguments, so prefer --password-file or ` + redisPasswordEnv + `.`

// redisFlags are those that a command takes with a Redis URL.
type redisFlags struct {
	*pflag.FlagSet
	opts                 rollcall.RedisOptions
	passwordFile, caFile string
}

func newRedisFlags() *redisFlags {
	f := &redisFlags{FlagSet: pflag.NewFlagSet("redis", pflag.ContinueOnError)}
	f.SortFlags = false
	f.Bool("dry-run", false, "show what would happen, and change nothing")
	f.Bool("replace", false, "Redis: overwrite the keys that would be kept")
	f.StringArrayVar(&f.opts.Match, "match", nil, "Redis: copy only keys that match the glob `PATTERN`; may be repeated")
	f.BoolVar(&f.opts.ListAll, "list-all", false, "Redis: list every key and event, past the first 1,000 of a kind")
	f.StringVar(&f.passwordFile, "password-file", "", "Redis: log in with the password in `FILE` (default: $"+redisPasswordEnv+")")
	f.StringVar(&f.caFile, "tls-ca", "", "Redis: trust the PEM certificates in `FILE` instead of the system's")
	return f
}

// acceptRedis makes a command for files call run instead when its argument is a Redis URL.
func (a *app) acceptRedis(cmd *cobra.Command, f *redisFlags, run func(context.Context, api.RedisRequest) error) *cobra.Command {
	var redisOnly []string
	f.VisitAll(func(flag *pflag.Flag) {
		if cmd.Flags().Lookup(flag.Name) == nil {
			redisOnly = append(redisOnly, flag.Name)
			cmd.Flags().AddFlag(flag)
		}
	})
	forFiles := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !slices.ContainsFunc(args, rollcall.IsRedisURL) {
			if i := slices.IndexFunc(redisOnly, cmd.Flags().Changed); i >= 0 {
				return usageError(cmd, fmt.Errorf("--%s needs a redis:// URL", redisOnly[i]))
			}
			return forFiles(cmd, args)
		}
		if len(args) > 1 {
			return usageError(cmd, errors.New("a Redis URL must be the only argument: choose keys with --match"))
		}
		r, err := f.request(cmd, args[0])
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("db") {
			r.Options.Database = new(a.database)
		}
		return run(cmd.Context(), r)
	}
	return cmd
}

func (f *redisFlags) request(cmd *cobra.Command, url string) (r api.RedisRequest, err error) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && f.Lookup(flag.Name) == nil {
			err = usageError(cmd, fmt.Errorf("--%s is for files, not for a Redis URL", flag.Name))
		}
	})
	if err != nil {
		return r, err
	}
	r = api.RedisRequest{URL: url, Options: f.opts}
	// The command may have had these two for its files already.
	r.Options.DryRun, _ = cmd.Flags().GetBool("dry-run")
	r.Options.Replace, _ = cmd.Flags().GetBool("replace")
	if r.Options.Password, err = passwordFrom(f.passwordFile, redisPasswordEnv); err != nil {
		return r, fmt.Errorf("--password-file: %w", err)
	}
	if r.Authorities, _, err = readAuthorities(f.caFile); err != nil {
		return r, fmt.Errorf("--tls-ca: %w", err)
	}
	return r, nil
}
