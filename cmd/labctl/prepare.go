package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"labctl/internal/base/atomicfile"
	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/labs"
	"labctl/runner"
)

func prepareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prepare LAB_OR_COURSE...",
		Short: "Fetch and cache the images and packages that labs need",
		Long: "Prepare builds what nodes with an image, packages, offers or server = true need, and keeps it in labctl's cache.\n" +
			"Only this needs the network: a replay never does. Other commands do the same when the cache lacks something.\n" +
			"For a lab in a folder it records the packages' versions in " + labs.LockFileName + ", unless the lab has that file.",
		Example:           "  labctl prepare ./web-server\n  labctl prepare --update ./web-server\n  labctl prepare --clear",
		ValidArgsFunction: completeLab,
	}
	options := nodeFlags(cmd)
	update := cmd.Flags().Bool("update", false, "fetch the newest packages although the cache has some, and write "+labs.LockFileName+" again")
	empty := cmd.Flags().Bool("clear", false, "first remove every cached image")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !*empty {
			if err := arguments(1, -1)(cmd, args); err != nil {
				return err
			}
		}
		if err := options.Validate(); err != nil {
			return err
		}
		chosen, err := labsToPrepare(args, localised(cmd))
		if err != nil {
			return err
		}
		if *empty {
			if err := runner.ClearCache(cmd.Context()); err != nil {
				return couldNotGrade(err)
			}
			fmt.Fprintln(cmd.OutOrStdout(), message.New("node.cache-cleared").In(spokenLang(cmd)))
		}
		var since time.Time
		if *update {
			since = time.Now()
		}
		for _, one := range chosen {
			if err := one.prepare(cmd, *options, since); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}

// labToPrepare is a lab, and its folder unless it is built in.
type labToPrepare struct {
	lab *labs.Lab
	dir string
}

func labsToPrepare(args []string, options labs.Options) ([]labToPrepare, error) {
	var chosen []labToPrepare
	for _, arg := range args {
		if labs.IsCourse(arg) {
			course, err := labs.FindCourse(arg, options)
			if err != nil {
				return nil, err
			}
			for _, entry := range course.Labs {
				chosen = append(chosen, labToPrepare{entry.Lab, folderOfLab(entry.Location)})
			}
			continue
		}
		lab, err := labs.Find(arg, options)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, labToPrepare{lab, folderOfLab(arg)})
	}
	return chosen, nil
}

func folderOfLab(location string) string {
	if slices.Contains(labs.BuiltinNames(), location) {
		return ""
	} else if filepath.Base(location) == labs.FileName {
		return filepath.Dir(location)
	}
	return location
}

func (l labToPrepare) prepare(cmd *cobra.Command, options runner.Options, since time.Time) error {
	out, path := cmd.OutOrStdout(), filepath.Join(l.dir, labs.LockFileName)
	tick := term.For(out).Green("✓")
	say := func(mark string, sentence message.Message) {
		fmt.Fprintln(out, mark, term.Line(sentence.In(spokenLang(cmd))))
	}
	if !runner.NeedsImages(l.lab) {
		say(tick, message.New("node.nothing-to-prepare").With("Lab", l.lab.Name))
		return nil
	}
	update := !since.IsZero()
	locked, err := l.lab.Lock()
	if err != nil && !update {
		return err
	}
	found, err := runner.Prepare(cmd.Context(), l.lab, options, since)
	if err != nil {
		return couldNotGrade(err)
	}
	say(tick, message.New("node.prepared").With("Lab", l.lab.Name))
	switch {
	case l.dir == "" || len(found.Nodes)+len(locked.Nodes) == 0 || bytes.Equal(found.Text(), locked.Text()):
	case len(locked.Nodes) > 0 && !update:
		say(" ", message.New("node.lock-differs").With("Path", path))
	default:
		if err := atomicfile.Write(path, found.Text(), 0o644); errors.Is(err, os.ErrPermission) || errors.Is(err, syscall.EROFS) {
			say(" ", message.New("node.lock-read-only").With("Path", path))
		} else if err != nil {
			return couldNotGrade(err)
		} else {
			say(" ", message.New("node.lock-written").With("Path", path))
		}
	}
	return nil
}
