package executor

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/playbook"
)

// writeRetryFile lists the lost hosts for --limit, if the settings ask for it.
func (r *Runner) writeRetryFile(book *playbook.Playbook) {
	if !r.Config.RetryFiles || book.Path == "" || len(r.failed)+len(r.unreachable) == 0 {
		return
	}
	lost := maps.Clone(r.failed)
	maps.Copy(lost, r.unreachable)
	name := strings.TrimSuffix(filepath.Base(book.Path), filepath.Ext(book.Path)) + ".retry"
	path, err := filepath.Abs(filepath.Join(cmp.Or(r.Config.RetryFolder, filepath.Dir(book.Path)), name))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Join(slices.Sorted(maps.Keys(lost)), "\n")+"\n"), 0o666)
	}
	if err != nil {
		r.Report.Warnf("Could not write the retry file: %v.", err)
		return
	}
	r.Callback.Print(callback.Plain, "\tto retry, use: --limit @"+path)
}
