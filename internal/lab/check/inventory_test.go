package check

import (
	"strings"
	"testing"
)

func TestInventory(t *testing.T) {
	const graph = "ansible-inventory -i inv --graph"
	for _, c := range []struct{ command, keys, want string }{
		{graph, `hosts=["db1", "web2", "web1"]; read="inv/hosts"; skipped="inv/old.bak"`, "pass"},
		{graph, `pattern="prod:!web1"; hosts=["web2"]; group="prod"; children=["web"]`, "pass"},
		{"ansible -i inv web --limit web1 --list-hosts", `pattern="web:&db"; hosts=[]`, "pass"},
		{graph, `pattern="db"; hosts=["db2"]`, "In the inventory, db has the hosts db1. Missing: db2. Not wanted: db1. Ansible passed over inv/old.bak; `labctl explain` says why."},
		{graph, `pattern="db"; hosts=["db2"]; secret=true`, "about has the hosts db1. That is not what this step asks for."},
		{graph, `group="prods"`, "The inventory has no group prods, though it has prod."},
		{graph, `group="prod"; children=["web", "db"]`, "Missing: db."},
		{graph, `read="inv/old.bak"`, "inv/old.bak should be read, but was not."},
		{graph, `read="broken"`, "Ansible did not come across broken."},
		{graph, `skipped="inv/hosts"`, "inv/hosts should be passed over, but was read."},
		{"ansible-inventory -i broken --graph", `hosts=["web1"]`, "broken:2 could not be used: Expected key=value"},
		{"", `hosts=[]`, "The step loaded no inventory."},
		{"", `pattern="web"`, "pattern goes with hosts"},
		{"", `pattern="~("; hosts=[]`, "Invalid host list pattern"},
		{"", `points=2`, "needs one of hosts"},
	} {
		got := ansibleVerdict(t, c.command, `type="inventory"; `+c.keys)
		if !strings.Contains(got, c.want) || c.want == "pass" && got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.keys, got, c.want)
		}
	}
}
