package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall"
)

// childEnv marks a copy of this program that reads a job from standard input.
const childEnv = "ROLLCALL_BENCH_CHILD"

// A job is work that needs a process of its own, because the process is what is
// measured or killed. Exactly one of the pointers is set.
type job struct {
	Dir    string
	Memory int64 // 0 is the default

	Load   *loadJob
	Answer *answerJob
	Track  *trackJob
	Import *importJob
	Scale  *scaleJob
}

// runChild is the main function of a child process.
func runChild(ctx context.Context, in io.Reader, out io.Writer) error {
	var j job
	if err := json.NewDecoder(in).Decode(&j); err != nil {
		return fmt.Errorf("read the job: %w", err)
	}
	if j.Memory > 0 {
		debug.SetMemoryLimit(j.Memory) // as the command line does for --memory
	}
	opts := rollcall.Options{Memory: j.Memory, MustExist: j.Load == nil && j.Import == nil && j.Scale == nil}
	return withRollcall(j.Dir, opts, func(ours rollcallSide) error {
		switch {
		case j.Load != nil:
			return j.Load.run(ctx, ours, out)
		case j.Answer != nil:
			return j.Answer.run(ctx, ours, out)
		case j.Track != nil:
			return j.Track.run(ctx, ours, out)
		case j.Import != nil:
			return j.Import.run(ctx, ours, out)
		case j.Scale != nil:
			return j.Scale.run(ctx, ours, out)
		default:
			return errors.New("the job is empty")
		}
	})
}

// A child is a process that is doing a job. Its caller must call wait.
type child struct {
	cmd    *exec.Cmd
	output *bufio.Reader
}

func startChild(ctx context.Context, j job) (*child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	input, err := json.Marshal(j)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program)
	cmd.Env = append(os.Environ(), childEnv+"=1")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &child{cmd: cmd, output: bufio.NewReader(output)}, nil
}

// readNumber returns the next line of output, or io.EOF after the last.
func (c *child) readNumber() (uint64, error) {
	line, err := c.output.ReadString('\n')
	if err != nil {
		return 0, err
	}
	return strconv.ParseUint(strings.TrimSpace(line), 10, 64)
}

// wait waits for the child to end. Its failure, if any, is the cause of readErr
// and is reported instead.
func (c *child) wait(readErr error) error {
	if err := c.cmd.Wait(); err != nil {
		return fmt.Errorf("child process: %w", err)
	}
	return readErr
}
