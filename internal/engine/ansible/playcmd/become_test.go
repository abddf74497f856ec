//go:build unix

package playcmd

import (
	"reflect"
	"testing"

	"labctl/internal/protocol/tool"
)

// The order is that of ansible-core 2.20.3, seen through a sudo that prints its arguments.
func TestWhatNamesSudoBeatsWhatIsForAnyMethod(t *testing.T) {
	const settings = "-- ansible.cfg --\n[privilege_escalation]\nbecome_user = general\n[sudo_become_plugin]\nuser = plugin\n"
	for want, c := range map[string]struct {
		keywords string
		args     []string
	}{
		"plugin":   {},
		"general":  {keywords: "become_method: su"},
		"option":   {args: []string{"--become-user", "option"}},
		"keyword":  {"become_user: keyword", []string{"--become-user", "option"}},
		"variable": {"become_user: keyword", []string{"-e", "ansible_become_user=variable"}},
		"own":      {args: []string{"-e", "ansible_sudo_user=own ansible_become_user=variable"}},
	} {
		workIn(t, onePlay+"    - {ping: , become: true, "+c.keywords+"}\n"+settings)
		lab := &fakeLab{}
		if o := play(t, lab, c.args...); len(lab.accounts) != 1 || lab.accounts[0].Become != want {
			t.Errorf("want %s, got %+v\n%+v", want, lab.accounts, o)
		}
	}
}

type fakeServers struct{ fakeLab }

func (l *fakeServers) Node(address string) (tool.Node, bool) {
	node, found := l.fakeLab.Node(address)
	node.Server = true
	return node, found
}

func TestAServerGetsWhatIsSetForSSHAndSudo(t *testing.T) {
	workIn(t, onePlay+"    - {ping: , become: true, become_flags: -HSni}\n-- ansible.cfg --\n[ssh_connection]\nhost_key_checking = no\ntimeout = 3\n")
	t.Setenv("ANSIBLE_BECOME_PASS", "secret")
	lab := &fakeServers{}
	o := play(t, lab)
	want := &tool.ServerAccess{
		Address: "web1", Options: []string{"-o", "StrictHostKeyChecking=no", "-o", "ConnectTimeout=3"},
		BecomeMethod: "sudo", BecomePassword: "secret", BecomeFlags: []string{"-H", "-i"},
	}
	if len(lab.accounts) != 1 || !reflect.DeepEqual(lab.accounts[0].Server, want) {
		t.Errorf("%+v\n%+v", lab.accounts, o)
	}
	for _, lacking := range []string{"ansible_ssh_executable=./mine", "ansible_private_key=text"} {
		if o := play(t, &fakeServers{}, "-e", lacking); len(o.refusals()) != 1 {
			t.Errorf("%s: %+v", lacking, o)
		}
	}
}
