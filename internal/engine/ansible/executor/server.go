package executor

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// serverAccess gathers what ssh is given on the way to a server. It is nil for any other route.
func (a *attempt) serverAccess(get settingReader) (*tool.ServerAccess, error) {
	if a.route.local || a.Call.Lab == nil {
		return nil, nil
	}
	if node, _ := a.Call.Lab.Node(a.route.address); !node.Server {
		return nil, nil
	}
	cfg := a.Config.Access
	access := &tool.ServerAccess{Address: a.route.address, Password: get("", cfg.Password, "ansible_ssh_password", "ansible_ssh_pass", "ansible_password")}
	if program := get("", cfg.SSHProgram, "ansible_ssh_executable"); program != "ssh" && program != "/usr/bin/ssh" {
		return nil, diag.Unsupportedf(event.Position{}, "The ssh_executable %q", program)
	}
	if get("", cfg.PrivateKey, "ansible_ssh_private_key", "ansible_private_key") != "" {
		return nil, diag.Unsupportedf(event.Position{}, "A private key that is given as text, and not as a file,")
	}
	var failure error
	written := func(setting, variable string) {
		words, err := python.Split(get("", setting, variable))
		if err != nil {
			failure = cmp.Or[error](failure, diag.Errorf(event.Position{}, "%s cannot be split into arguments: %w.", variable, err))
		}
		access.Options = append(access.Options, words...)
	}
	option := func(name, value string) { access.Options = append(access.Options, "-o", name+"="+value) }

	written(cfg.SSHArgs, "ansible_ssh_args")
	if checked, _ := jinja.Boolean(get("", cmp.Or(cfg.SSHHostKeyChecking, jinja.Str(cfg.HostKeyChecking)), "ansible_ssh_host_key_checking", "ansible_host_key_checking")); !checked {
		option("StrictHostKeyChecking", "no")
	}
	if port := get("port", strconv.Itoa(cfg.Port), "ansible_ssh_port", "ansible_port"); port != "0" && port != "" {
		option("Port", port)
	}
	if key := get("", cfg.PrivateKeyFile, "ansible_ssh_private_key_file", "ansible_private_key_file"); key != "" {
		option("IdentityFile", `"`+config.ExpandPath(key, "")+`"`)
	}
	option("ConnectTimeout", get("", strconv.Itoa(cmp.Or(cfg.SSHTimeout, a.Config.Timeout)), "ansible_ssh_timeout"))
	written(cfg.SSHCommonArgs, "ansible_ssh_common_args")
	written(cfg.SSHExtraArgs, "ansible_ssh_extra_args")

	retries := get("", strconv.Itoa(cfg.SSHRetries), "ansible_ssh_retries")
	count, isNumber := toNumber(retries)
	if !isNumber {
		failure = cmp.Or[error](failure, diag.Errorf(event.Position{}, "ansible_ssh_retries must be a whole number, not %q.", retries))
	}
	a.route.retries = int(count)
	return access, failure
}

// workWithRetries tries a failed login to a server again, with Ansible's pauses: 0, 1, 3 and 7 seconds, and so on up to 30.
func (a *attempt) workWithRetries(ctx context.Context, account tool.Account, request []byte) ([]byte, error) {
	var pause time.Duration
	for tried := 0; ; tried++ {
		reply, err := a.Call.Lab.Work(ctx, account, request)
		if tried >= a.route.retries || !errors.Is(err, tool.ErrLogin) {
			return reply, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(pause):
		}
		pause = min(2*pause+time.Second, 30*time.Second)
	}
}

// serverFailure words what went wrong between Ansible and a server as the real tool does.
func (a *attempt) serverFailure(err error) error {
	if errors.Is(err, tool.ErrBecome) {
		return diag.Errorf(event.Position{}, "%w", err)
	}
	if errors.Is(err, tool.ErrLogin) {
		a.result.ranOn = ""
		return unreachable{diag.Errorf(event.Position{}, "Failed to connect to the host via ssh: %w", err)}
	}
	return unreachable{diag.Errorf(event.Position{}, "Failed to connect to the host via ssh: Shared connection to %s closed.", a.route.address)}
}

// resetConnections makes each host's next task log in again.
func (b *batch) resetConnections(task *playbook.Task, hosts []*host) error {
	lab, has := b.Call.Lab.(tool.ServerLab)
	if !has {
		return nil
	}
	for _, h := range hosts {
		j, err := b.newJob(task, h)
		if err != nil {
			return err
		}
		lab.Disconnect(j.ownNode())
	}
	return nil
}
