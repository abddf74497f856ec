package main

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"labctl/grader"
	"labctl/internal/author/labtest"
	"labctl/internal/author/mutate"
	"labctl/internal/base/term"
	"labctl/labs"
)

// mutants lists what labctl test --mutate is to grade.
func (t *labTest) mutants(lab *labs.Lab) (breaks, rewrites []mutate.Mutant, err error) {
	if !t.mutate {
		return nil, nil, nil
	}
	breaks, err = mutate.Of(lab)
	if err == nil {
		rewrites, err = mutate.Rewrites(lab)
	}
	if err != nil || t.only == "" {
		return breaks, rewrites, err
	}
	// A shell completes the path from the current folder, with solution/ in it.
	only := path.Clean("/"+filepath.ToSlash(t.only)) + "/"
	if _, within, found := strings.Cut(only, "/solution/"); found {
		only = "/" + within
	}
	elsewhere := func(m mutate.Mutant) bool { return !strings.HasPrefix("/"+m.File+"/", only) }
	breaks, rewrites = slices.DeleteFunc(breaks, elsewhere), slices.DeleteFunc(rewrites, elsewhere)
	if len(breaks)+len(rewrites) == 0 {
		return nil, nil, fmt.Errorf("the solution of %s has nothing to break in %q: give --only a path within solution/.", lab.Name, t.only)
	}
	return breaks, rewrites, nil
}

func (t *labTest) tryBreaks(ctx context.Context, g *grader.Grader, solution grader.Submission, mutants []mutate.Mutant) {
	fmt.Fprintf(t.out, "\n  Breaking the solution in %s\n", term.Plural(len(mutants), "way"))
	count := map[grader.Status]int{}
	for fate := range labtest.Hunt(ctx, g, solution, mutants) {
		if ctx.Err() != nil {
			return
		}
		count[fate.Status]++
		name := fmt.Sprintf("solution/%s:%d: %s", fate.File, fate.Line, fate.What)
		switch {
		case fate.Status == grader.Passed:
			t.say(grader.Failed, "%s: still gets full marks", name)
			t.diff(fate.Before, fate.After)
		case fate.Status == grader.Error:
			t.say(grader.Error, "%s: could not be graded: %s", name, fate.Message)
		case t.verbose:
			t.say(grader.Passed, "%s: fails %s", name, fate.Step)
		}
	}
	fmt.Fprintf(t.out, "  The checks caught %d of %d.\n", count[grader.Failed], len(mutants))
	if count[grader.Passed] > 0 {
		fmt.Fprintln(t.out, "  For each ✗, add a check, unless the changed solution is as right as yours.")
	}
}

func (t *labTest) tryRewrites(ctx context.Context, g *grader.Grader, solution grader.Submission, rewrites []mutate.Mutant) {
	if len(rewrites) == 0 || ctx.Err() != nil {
		return
	}
	fmt.Fprintf(t.out, "\n  Rewriting the solution with the same meaning, in %s\n", term.Plural(len(rewrites), "way"))
	count := map[grader.Status]int{}
	for fate := range labtest.Hunt(ctx, g, solution, rewrites) {
		if ctx.Err() != nil {
			return
		}
		count[fate.Status]++
		name := fmt.Sprintf("solution/%s: %s", fate.File, fate.What)
		switch {
		case fate.Status == grader.Error:
			t.say(grader.Error, "%s: could not be graded: %s", name, fate.Message)
		case fate.Status != grader.Passed:
			t.say(grader.Failed, "%s: fails %s", name, fate.Step)
			t.quote(fate.Message)
			if t.verbose {
				t.diff(fate.Before, fate.After)
			}
		case t.verbose:
			t.say(grader.Passed, "%s: gets full marks", name)
		}
	}
	fmt.Fprintf(t.out, "  The checks accepted %d of %d.\n", count[grader.Passed], len(rewrites))
	if count[grader.Failed] > 0 {
		fmt.Fprintln(t.out, "  For each ✗, check the result and not its spelling, or say in the guide what you require.")
	}
}

func (t *labTest) diff(before, after string) {
	unified, _ := udiff.ToUnified("", "", before, udiff.Lines(before, after), 1)
	_, hunks := t.colour.Diff(unified, false)
	for _, line := range hunks {
		fmt.Fprintln(t.out, "     ", line)
	}
}
