//go:build unix

package command

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"labctl/internal/protocol/event"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func TestPlanEventTellsDriftChangesAndEdges(t *testing.T) {
	dir := folder(t, "main.tf", chain)
	succeed(t, "tofu init", "tofu apply -auto-approve")
	write(t, "database.txt", "edited")

	blind := succeed(t, "tofu plan -refresh=false").plan(t, event.TofuPlanned)
	equal(t, "refreshed, empty, drift", []any{blind.Refreshed, blind.Empty, len(blind.Drift)}, []any{false, true, 0})

	plan := succeed(t, "tofu plan -out=saved").plan(t, event.TofuPlanned)
	equal(t, "mode, refreshed, empty", []any{plan.Mode, plan.Refreshed, plan.Empty}, []any{"normal", true, false})
	equal(t, "file", []string{plan.File, plan.SHA256}, []string{filepath.Join(dir, "saved"), digest(read(t, "saved"))})
	equal(t, "drift", []string{plan.Drift[0].Address, plan.Drift[0].Action}, []string{"local_file.database", "delete"})
	equal(t, "edges", plan.Edges, map[string][]string{
		"local_file.app": {"local_file.database"}, "local_file.database": {"local_file.network"}, "local_file.network": {}})
	var actions []string
	for _, change := range plan.Changes {
		actions = append(actions, change.Action+" "+change.Address)
	}
	equal(t, "actions", actions, []string{"replace local_file.app", "create local_file.database", "no-op local_file.network"})
	main := filepath.Join(dir, "main.tf")
	equal(t, "block", plan.Changes[0].At, event.Position{File: main, Line: 12})
	equal(t, "attribute", plan.Changes[0].Attributes[0], event.TofuAttribute{Name: "content", Before: `"` + string(read(t, "app.txt")) + `"`,
		After: "(known after apply)", ForcesReplacement: true, At: event.Position{File: main, Line: 14}})
	equal(t, "output", []string{plan.Outputs[0].Address, plan.Outputs[0].Action}, []string{"app", "update"})

	equal(t, "shown", succeed(t, "tofu show -json saved").plan(t, event.TofuShown).SHA256, plan.SHA256)
	applied := succeed(t, "tofu apply saved")
	equal(t, "operations", applied.operations(), []string{"delete local_file.app", "create local_file.database", "create local_file.app"})
	plan.Stage = event.TofuApplied
	equal(t, "applied", applied.plan(t, event.TofuApplied), plan)
}

func TestStateEventsVouchForTheBytes(t *testing.T) {
	dir := folder(t, "main.tf", chain)
	succeed(t, "tofu init", "tofu apply -auto-approve")
	before, lineage := read(t, "terraform.tfstate"), storedState(t).Lineage
	var accesses []event.TofuState
	for _, e := range succeed(t, "tofu destroy -auto-approve").events {
		if e.Tofu.State != nil {
			accesses = append(accesses, *e.Tofu.State)
		}
	}
	first := event.TofuState{Path: filepath.Join(dir, "terraform.tfstate"), SHA256: digest(before), Serial: 1, Lineage: lineage,
		Addresses: []string{"local_file.app", "local_file.database", "local_file.network"}, Outputs: []string{"app"}}
	equal(t, "read", accesses[0], first)
	backup := first
	backup.Path, backup.Written, backup.Backup = first.Path+".backup", true, true
	equal(t, "backup", accesses[1], backup)
	equal(t, "last write", accesses[len(accesses)-1], event.TofuState{Written: true, Path: first.Path, SHA256: digest(read(t, "terraform.tfstate")), Serial: 2, Lineage: lineage})
}

func TestEventsHideSensitiveValues(t *testing.T) {
	folder(t, "main.tf", `resource "terraform_data" "x" { input = { key = sensitive("example-only") } }`)
	attributes := succeed(t, "tofu plan").plan(t, event.TofuPlanned).Changes[0].Attributes
	equal(t, "input", attributes[slices.IndexFunc(attributes, func(a event.TofuAttribute) bool { return a.Name == "input" })].After, "(sensitive value)")
}

func TestImportsForgettingAndFailuresAreOperations(t *testing.T) {
	folder(t, "main.tf", "resource \"terraform_data\" \"a\" {}\nresource \"terraform_data\" \"b\" {}\nimport {\nto = terraform_data.b\nid = \"two\"\n}\n")
	equal(t, "command", succeed(t, "tofu import terraform_data.a one").operations(), []string{"import terraform_data.a"})
	equal(t, "block", succeed(t, "tofu apply -auto-approve").operations(), []string{"import terraform_data.b"})
	write(t, "main.tf", "resource \"terraform_data\" \"a\" {}\nremoved {\nfrom = terraform_data.b\nlifecycle { destroy = false }\n}\n")
	equal(t, "removed", succeed(t, "tofu apply -auto-approve").operations(), []string{"forget terraform_data.b"})
	write(t, "more.tf", "resource \"terraform_data\" \"c\" {\nprovisioner \"local-exec\" { command = \"false\" }\n}\n")
	failed := call(t, "tofu apply -auto-approve")
	if !failed.plan(t, event.TofuApplied).Failed || !slices.ContainsFunc(failed.events, func(e event.Event) bool {
		return e.Tofu != nil && e.Tofu.Operation != nil && e.Tofu.Operation.Failed
	}) {
		t.Error("the failure is not in the events")
	}
}

func (o outcome) problems() (unsupported, mistakes []event.Problem) {
	for _, e := range o.events {
		if e.Unsupported != nil {
			unsupported = append(unsupported, *e.Unsupported)
		}
		if e.Mistake != nil {
			mistakes = append(mistakes, *e.Mistake)
		}
	}
	return unsupported, mistakes
}

func TestWhatIsLackingIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ name, line, source string }{
		{"google", "tofu init", `resource "google_compute_instance" "a" {}`},
		{"google", "tofu plan", `provider "google" {}`},
		{"kreuzwerker/docker", "tofu init", "terraform {\nrequired_providers {\ndocker = { source = \"kreuzwerker/docker\" }\n}\n}"},
		{"2.9.0", "tofu init", "terraform {\nrequired_providers {\nlocal = { version = \"3.4.0\" }\n}\n}"},
		{`"gcs" backend`, "tofu init", "terraform {\nbackend \"gcs\" {}\n}"},
		{`"gcs" backend`, "tofu state list", "terraform {\nbackend \"gcs\" {}\n}"},
		{`"gcs" backend`, "tofu plan", `data "terraform_remote_state" "a" { backend = "gcs" }`},
		{"cloud", "terraform init", "terraform {\ncloud {}\n}"},
		{"example/vpc/aws", "tofu init", `module "m" { source = "example/vpc/aws" }`},
		{"provider::google::name_from_id", "tofu plan", `output "o" { value = try(provider::google::name_from_id("."), false) }`},
		{"remote-exec", "tofu apply -auto-approve", "resource \"terraform_data\" \"a\" {\nprovisioner \"remote-exec\" { inline = [] }\n}"},
		{"identity", "terraform plan", "resource \"terraform_data\" \"a\" {}\nimport {\nto = terraform_data.a\nidentity = { id = 1 }\n}"},
		{"ignore_nested_deprecations", "terraform init", "module \"m\" {\nsource = \"./m\"\nignore_nested_deprecations = true\n}"},
		{"-junit-xml", "terraform test -junit-xml=a.xml", ""},
	} {
		t.Run(c.line+" "+c.name, func(t *testing.T) {
			folder(t, "main.tf", c.source)
			o := call(t, c.line)
			unsupported, mistakes := o.problems()
			if o.status != 1 || len(unsupported) == 0 || len(mistakes) > 0 || !strings.Contains(unsupported[0].Message, c.name) {
				t.Errorf("status %d, unsupported %v, mistakes %v\n%s", o.status, unsupported, mistakes, o.stderr)
			}
		})
	}
}

func TestMistakesNameTheirPlaceAndCure(t *testing.T) {
	for _, c := range []struct {
		message, line, source string
		at                    int
	}{
		{`Did you mean "name"?`, "tofu plan", "variable \"name\" { default = 1 }\noutput \"a\" { value = var.nmae }\noutput \"b\" { value = var.other }", 2},
		{`Did you mean "local_file"?`, "tofu init", "\n\nresource \"locl_file\" \"a\" {}", 3},
		{`write "./main"`, "tofu init", `module "m" { source = "main" }`, 1},
		{"-auto-approve", "tofu apply", `resource "terraform_data" "a" {}`, 0},
		{`Did you mean "-refresh-only"?`, "tofu plan -refreshonly", "", 0},
		{`Did you mean "plan"?`, "tofu plna", "", 0},
		{"past 20000 instances", "tofu plan", `resource "terraform_data" "a" { count = 1e12 }`, 1},
		{"more than 1024 values", "tofu plan", `output "o" { value = range(1e9) }`, 1},
		{"more than 250000", "tofu plan", `output "o" { value = setproduct(range(999), range(999), range(999)) }`, 1},
		{"never end", "tofu init", `module "m" { source = "./" }`, 1},
		{"too deeply", "tofu plan", `output "o" { value = templatefile("loop.tftpl", {}) }`, 1},
		{"cannot work with these arguments", "tofu plan", `output "o" { value = indent(-1, "a\nb") }`, 1},
		{"carriage return alone", "tofu plan", "# a comment\routput \"o\" { value = 1 }\r", 1},
		{"U+3000", "tofu plan", "output \"o\" {\n\u3000value = 1\n}", 2},
		{"infinite number", "tofu plan", `output "o" { value = 1 / 0 }`, 1},
		{"not a regular file", "tofu plan", `output "o" { value = file("/dev/zero") }`, 1},
		{"Nesting too deep", "tofu plan", `output "o" { value = ` + strings.Repeat("(", 1_000_000), 1},
	} {
		t.Run(c.message, func(t *testing.T) {
			folder(t, "main.tf", c.source, "loop.tftpl", `${try(templatefile("loop.tftpl", {}), "")}${templatefile("loop.tftpl", {})}`)
			o := call(t, c.line)
			unsupported, mistakes := o.problems()
			if o.status != 1 || len(unsupported) > 0 || len(mistakes) != 1 || !strings.Contains(mistakes[0].Message, c.message) || mistakes[0].At.Line != c.at {
				t.Errorf("status %d, unsupported %v, mistakes %v\n%s", o.status, unsupported, mistakes, o.stderr)
			}
		})
	}
}

func TestColourOnlyWhenWanted(t *testing.T) {
	folder(t, "main.tf", `resource "terraform_data" "a" {}`)
	coloured := func(line string) bool { return strings.Contains(succeed(t, line).stdout, "\x1b[") }
	equal(t, "into a pipe", coloured("tofu plan"), false)
	t.Setenv("FORCE_COLOR", "1")
	equal(t, "as on a terminal", coloured("tofu plan"), true)
	equal(t, "with -no-color", coloured("tofu plan -no-color"), false)
}
