// Command cluster runs a Redis cluster on loopback until it is interrupted, for trying Rollcall on one.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/rollcall/rollcall/internal/redisproc"
)

const primaries = 3

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cluster, err := redisproc.StartCluster(ctx, primaries, true, redisproc.Options{Args: []string{"--cluster-node-timeout", "2000"}})
	if err != nil {
		return err
	}
	for i, primary := range cluster.Nodes[:primaries] {
		fmt.Printf("Primary %s, with the replica %s\n", primary.Addr(), cluster.Nodes[primaries+i].Addr())
	}
	fmt.Printf("Ctrl-C ends the cluster and deletes its data. In another terminal:\n\n  export ROLLCALL_STORE=%s\n  rollcall serve\n", cluster.URL())
	<-ctx.Done()
	return cluster.Close()
}
