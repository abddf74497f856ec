package main

import (
	"archive/zip"
	"cmp"
	"context"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/class/submission"
	"labctl/internal/learn/workspace"
	"labctl/labs"
)

// The most that a handout's archive may hold.
const (
	handoutBytes = 256 << 20
	handoutFiles = 20_000
)

// source is what `labctl start` was given: a course, or else one lab.
type source struct {
	course   *workspace.Handout
	lab      *labs.Lab
	fleeting bool // the lab is in memory, so its folder needs a copy
}

func (s source) hasParameters() bool {
	if s.course == nil {
		return len(s.lab.Parameters) > 0
	}
	return slices.ContainsFunc(s.course.Labs, func(entry labs.CourseLab) bool { return len(entry.Lab.Parameters) > 0 })
}

func openSource(ctx context.Context, name string) (source, error) {
	info, absent := os.Stat(name)
	switch {
	case absent != nil && isGitURL(name):
		return cloneSource(ctx, name)
	case absent != nil && strings.EqualFold(filepath.Ext(name), ".zip"):
		return source{}, message.New("start.no-zip").With("Name", name)
	case labs.IsCourse(name):
		origin := name
		if !slices.Contains(labs.BuiltinCourseNames(), name) {
			origin, _ = filepath.Abs(name)
		}
		return courseSource(origin, func(options labs.Options) (*labs.Course, error) { return labs.FindCourse(name, options) })
	case absent == nil && !info.IsDir() && filepath.Base(name) != labs.FileName && !slices.Contains(labs.BuiltinNames(), name):
		origin, _ := filepath.Abs(name)
		return archiveSource(name, origin, nameInZip(name))
	}
	lab, err := labs.Find(name, labs.Options{})
	return source{lab: lab}, err
}

func courseSource(origin string, load func(labs.Options) (*labs.Course, error)) (source, error) {
	handout := &workspace.Handout{Titles: map[string]string{}, Source: origin}
	for _, lang := range []string{message.Japanese, message.English} {
		course, err := load(labs.Options{Lang: lang})
		if err != nil {
			return source{}, err
		}
		handout.Course, handout.Titles[lang] = course, course.Title
	}
	return source{course: handout}, nil
}

// archiveSource reads an archive with the guards and limits that a hand-in gets.
func archiveSource(file, origin, name string) (source, error) {
	archive, err := submission.Open(file, submission.Options{MaxBytes: handoutBytes, MaxFiles: handoutFiles})
	if err != nil {
		return source{}, message.New("start.bad-archive").With("Source", origin).WithMessage("Cause", message.Of(err))
	}
	defer archive.Close()
	if _, err := fs.Stat(archive.FS, labs.FileName); err == nil {
		lab, err := labs.Load(archive.FS, name, labs.Options{})
		return source{lab: lab, fleeting: true}, err
	}
	if _, err := fs.Stat(archive.FS, labs.CourseFileName); err != nil {
		return source{}, message.New("start.no-lab-inside").With("Source", origin)
	}
	return courseSource(origin, func(options labs.Options) (*labs.Course, error) { return labs.LoadCourse(archive.FS, name, options) })
}

// nameInZip is the name of the folder that wraps a handout, which outlasts the renaming of a download, or else the file's.
func nameInZip(file string) string {
	if archive, err := zip.OpenReader(file); err == nil {
		defer archive.Close()
		tops := map[string]bool{}
		for _, entry := range archive.File {
			top, _, within := strings.Cut(strings.ReplaceAll(entry.Name, `\`, "/"), "/")
			if top != "__MACOSX" && !strings.HasPrefix(top, ".") {
				tops[top] = within
			}
		}
		for top, isFolder := range tops {
			if isFolder && len(tops) == 1 {
				return top
			}
		}
	}
	return regexp.MustCompile(`(?i)( ?\(\d+\))?\.(zip|tgz|tar(\.gz)?)$`).ReplaceAllString(filepath.Base(file), "")
}

func isGitURL(name string) bool {
	return regexp.MustCompile(`^((https?|ssh|git|file)://|\w[\w.-]*@[\w.-]+:)`).MatchString(name)
}

// cloneSource has git fetch a repository, with the learner's own credentials. Nothing is checked out:
// the files are read from an archive of the commit, as a zip's are. URL#NAME takes a branch or a tag.
func cloneSource(ctx context.Context, address string) (source, error) {
	origin := address
	if parsed, err := url.Parse(address); err == nil && strings.HasPrefix(parsed.Scheme, "http") {
		parsed.User = nil // a token must not be stored, or shown
		origin = parsed.String()
	}
	repository, branch, _ := strings.Cut(address, "#")
	if strings.HasSuffix(strings.ToLower(repository), ".zip") {
		return source{}, message.New("start.zip-url").With("Source", origin)
	}
	if _, err := exec.LookPath("git"); err != nil {
		return source{}, message.New("start.no-git")
	}
	dir, err := os.MkdirTemp("", "labctl-clone-")
	if err != nil {
		return source{}, err
	}
	defer os.RemoveAll(dir)
	clone, archive := filepath.Join(dir, "clone"), filepath.Join(dir, "handout.zip")
	fetch := []string{"clone", "--quiet", "--bare", "--single-branch"} // a plain web server cannot serve --depth
	if branch != "" {
		fetch = append(fetch, "--branch="+branch)
	}
	for _, args := range [][]string{append(fetch, "--", repository, clone), {"--git-dir=" + clone, "archive", "--format=zip", "--prefix=top/", "--output=" + archive, "HEAD"}} {
		git := exec.CommandContext(ctx, "git", args...)
		git.Stdin = os.Stdin
		if said, err := git.CombinedOutput(); err != nil {
			return source{}, message.New("start.git-failed").With("Source", origin).With("Cause", cmp.Or(strings.TrimSpace(string(said)), err.Error()))
		}
	}
	name := strings.TrimSuffix(strings.TrimRight(strings.TrimSuffix(strings.TrimRight(repository, "/"), ".git"), "/"), ".git")
	return archiveSource(archive, origin, path.Base(strings.ReplaceAll(name, ":", "/")))
}
