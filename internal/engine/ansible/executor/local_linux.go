package executor

import (
	"context"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// becomeCommand starts the worker as a user. Root needs no sudo for that.
func becomeCommand(ctx context.Context, name string) (*exec.Cmd, error) {
	if os.Geteuid() != 0 {
		return sudoCommand(ctx, name)
	}
	account, err := user.Lookup(name)
	if err != nil {
		return nil, err
	}
	id := func(text string) uint32 {
		n, _ := strconv.ParseUint(text, 10, 32) // on Linux these are always numbers
		return uint32(n)
	}
	credential := &syscall.Credential{Uid: id(account.Uid), Gid: id(account.Gid)}
	groups, _ := account.GroupIds()
	for _, group := range groups {
		credential.Groups = append(credential.Groups, id(group))
	}
	worker := exec.CommandContext(ctx, "/proc/self/exe", BecomeWorkerArg) // works even where the user cannot reach the binary's path
	worker.SysProcAttr = &syscall.SysProcAttr{Credential: credential}
	worker.Env = append(os.Environ(), "HOME="+account.HomeDir, "USER="+account.Username, "LOGNAME="+account.Username)
	return worker, nil
}
