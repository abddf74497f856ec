package download

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Git keeps a checkout at a branch, tag or commit.
var Git = kit.Module{
	Name: "git", Run: runGit,
	Options: []kit.Option{
		{Name: "repo", Aliases: []string{"name"}, Required: true},
		{Name: "dest", Type: kit.Path},
		{Name: "version", Default: "HEAD"},
		{Name: "remote", Default: "origin"},
		{Name: "refspec"},
		{Name: "reference"},
		{Name: "force", Type: kit.Bool},
		{Name: "depth", Type: kit.Int},
		{Name: "clone", Type: kit.Bool, Default: "true"},
		{Name: "update", Type: kit.Bool, Default: "true"},
		{Name: "recursive", Type: kit.Bool, Default: "true"},
		{Name: "single_branch", Type: kit.Bool},
		{Name: "executable", Type: kit.LoosePath},
		{Name: "key_file", Type: kit.Path},
		{Name: "ssh_opts"},
		{Name: "accept_hostkey", Type: kit.Bool},
		{Name: "accept_newhostkey", Type: kit.Bool},
		{Name: "bare", Type: kit.Bool, Default: "false", Lacking: true},
		{Name: "track_submodules", Type: kit.Bool, Default: "false", Lacking: true},
		{Name: "verify_commit", Type: kit.Bool, Default: "false", Lacking: true},
		{Name: "gpg_allowlist", Type: kit.List, Aliases: []string{"gpg_whitelist"}, Lacking: true},
		{Name: "archive", Lacking: true},
		{Name: "archive_prefix", Lacking: true},
		{Name: "separate_git_dir", Lacking: true},
		{Name: "umask", Lacking: true},
	},
}

// A checkout runs git, and after the first failure does nothing more.
type checkout struct {
	*kit.Task
	dir string
	err error
}

// goal is what the task's version names in the remote repository. A bare commit has neither branch nor tag.
type goal struct{ commit, branch, tag string }

func (c *checkout) git(words ...string) string {
	if c.err != nil {
		return ""
	}
	env := []string{"GIT_TERMINAL_PROMPT=0"}
	ssh := c.Argv(nil).Switch("accept_hostkey", "-oStrictHostKeyChecking=no").Switch("accept_newhostkey", "-oStrictHostKeyChecking=accept-new").
		If(c.Has("key_file"), "-i", c.Str("key_file"), "-oIdentitiesOnly=yes").Words
	if len(ssh) > 0 || c.Has("ssh_opts") {
		env = append(env, "GIT_SSH_COMMAND=ssh -oBatchMode=yes "+python.Join(ssh...)+" "+c.Str("ssh_opts"))
	}
	argv := append([]string{cmp.Or(c.Str("executable"), "git")}, words...)
	out, err := c.RunTool(kit.Process{Argv: argv, Dir: c.dir, Env: env})
	c.err = err
	if err == nil && out.Code != 0 {
		c.err = out.Result().With(kit.Result{"cmd": python.Join(argv...)}).Fail("%s", strings.TrimSpace(out.Stderr))
	}
	return strings.TrimSpace(out.Stdout)
}

func (c *checkout) resolve(repo string) goal {
	version := c.Str("version")
	refs, head := map[string]string{}, ""
	for _, line := range kit.Lines(c.git("ls-remote", "--symref", "--", repo)) {
		value, name, _ := strings.Cut(line, "\t")
		if branch, ok := strings.CutPrefix(value, "ref: refs/heads/"); !ok {
			refs[name] = value
		} else if name == "HEAD" {
			head = branch
		}
	}
	if version == "HEAD" {
		return goal{commit: refs["HEAD"], branch: head}
	} else if commit, ok := refs["refs/heads/"+version]; ok {
		return goal{commit: commit, branch: version}
	} else if commit, ok := refs["refs/tags/"+version]; ok {
		return goal{commit: cmp.Or(refs["refs/tags/"+version+"^{}"], commit), tag: version}
	}
	return goal{commit: version}
}

func runGit(t *kit.Task) (kit.Result, error) {
	repo, dest, remote := t.ExpandHome(t.Str("repo")), t.Str("dest"), t.Str("remote")
	if dest == "" && t.Bool("clone") {
		return nil, kit.Fail("the destination directory must be specified unless clone=no")
	} else if strings.HasPrefix(t.Str("version"), "-") || strings.HasPrefix(remote, "-") {
		return nil, kit.Fail("version and remote cannot start with a dash")
	} else if strings.HasPrefix(repo, "/") {
		repo = "file://" + repo
	}
	c := &checkout{Task: t}
	if dest == "" || !python.Exists(dest+"/.git") {
		return c.clone(repo, dest)
	}
	t.Manage(dest)
	c.dir = dest
	before := c.git("rev-parse", "HEAD")
	result := kit.Result{"before": before, "after": before}
	if !t.Bool("update") {
		return result, c.err
	}
	modified := c.git("status", "--porcelain", "--untracked-files=no") != ""
	if modified && !t.Bool("force") {
		return nil, kit.Result{"before": before}.Fail("Local modifications exist in the destination: %s (force=no).", dest)
	} else if modified && !t.Check {
		result["msg"] = "Local modifications exist in the destination: " + dest
	}
	moved := strings.TrimPrefix(c.git("ls-remote", "--get-url", remote), "file://") != strings.TrimPrefix(repo, "file://")
	want := c.resolve(repo)
	result["after"] = want.commit
	if !t.Check {
		if moved {
			c.git("remote", "set-url", "--", remote, repo)
		}
		// Nothing is written when nothing differs, so that a second run leaves no trace.
		if modified || !strings.HasPrefix(before, want.commit) || want.branch != "" && c.git("branch", "--show-current") != want.branch {
			c.fetch(want)
			c.switchTo(want)
		}
		result["after"] = c.git("rev-parse", "HEAD")
	}
	return result.With(kit.Result{"changed": modified || moved || result["after"] != before, "remote_url_changed": moved}), c.err
}

func (c *checkout) clone(repo, dest string) (kit.Result, error) {
	want := c.resolve(repo)
	if c.err != nil || c.Check || !c.Bool("clone") {
		return kit.Result{"changed": true, "before": nil, "after": want.commit}, c.err
	}
	c.Manage(dest)
	if err := os.MkdirAll(kit.Parent(strings.TrimRight(dest, "/")), 0o777); err != nil {
		return nil, err
	}
	named := cmp.Or(want.branch, want.tag)
	c.git(c.Argv([]string{"clone", "--origin", c.Str("remote")}).If(named != "" && c.Int("depth") > 0, "--depth", c.Str("depth")).
		If(named != "", "--branch", named).Switch("single_branch", "--single-branch").Value("reference", "--reference").If(true, "--", repo, dest).Words...)
	c.dir = dest
	if c.Has("refspec") {
		c.fetch(want)
	}
	c.switchTo(want)
	return kit.Result{"changed": true, "before": nil, "after": c.git("rev-parse", "HEAD")}, c.err
}

func (c *checkout) fetch(want goal) {
	remote := c.Str("remote")
	line := c.Argv([]string{"fetch"}).Switch("force", "--force")
	switch branch := cmp.Or(want.branch, "*"); {
	case c.Int("depth") > 0 && want.tag != "":
		line.If(true, "--depth", c.Str("depth"), remote, "+refs/tags/"+want.tag+":refs/tags/"+want.tag)
	case c.Int("depth") > 0 && want.branch != "":
		line.If(true, "--depth", c.Str("depth"), remote, "+refs/heads/"+branch+":refs/remotes/"+remote+"/"+branch)
	default:
		line.If(true, "--tags", remote, "+refs/heads/*:refs/remotes/"+remote+"/*")
	}
	c.git(slices.Concat(line.Words, strings.Fields(c.Str("refspec")))...)
}

func (c *checkout) switchTo(want goal) {
	if want.branch != "" {
		c.git("checkout", "--force", "-B", want.branch, c.Str("remote")+"/"+want.branch, "--")
	} else if c.err == nil {
		c.git("checkout", "--force", "--detach", want.commit, "--")
		if c.err != nil {
			c.err = kit.AsResult(c.err).Because(c.err).Fail("Failed to checkout %s", c.Str("version"))
		}
	}
	if c.Bool("recursive") && python.Exists(c.dir+"/.gitmodules") {
		c.git("submodule", "sync")
		c.git(c.Argv([]string{"submodule", "update", "--init", "--recursive"}).Switch("force", "--force").Words...)
	}
}
