//go:build unix

package command

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"labctl/internal/engine/tofu/states"
	"labctl/internal/testing/need"
)

const everyType = `resource "random_pet" "name" {}
resource "random_password" "db" { length = 8 }
resource "random_string" "suffix" {
  length  = 4
  numeric = false
}
resource "random_id" "id" {
  byte_length = 2
  keepers     = { pet = random_pet.name.id }
}
resource "random_integer" "port" {
  min = 1
  max = 9
}
resource "random_bytes" "key" { length = 4 }
resource "random_uuid" "run" {}
resource "random_uuid4" "run" {}
resource "random_uuid7" "run" {}
resource "random_shuffle" "order" { input = ["a", "b"] }
resource "local_sensitive_file" "key" {
  filename = "key"
  content  = random_bytes.key.hex
}
resource "local_file" "conf" {
  for_each = toset(["a", "b \"c\""])
  filename = "${md5(each.key)}.conf"
  content  = random_password.db.result
  lifecycle {
    create_before_destroy = true
    postcondition {
      condition     = self.id != ""
      error_message = "No id."
    }
  }
}
data "local_file" "conf" { filename = local_file.conf["a"].filename }
resource "null_resource" "reload" {
  count    = 2
  triggers = { conf = data.local_file.conf.id, secret = random_password.db.result }
}
module "m" {
  source   = "./m"
  for_each = { x = 1 }
  value    = { ports = toset([80]), secret = [random_password.db.result], none = null }
}
output "pet" { value = { name = random_pet.name.id, order = random_shuffle.order.result } }
output "password" {
  value     = random_password.db.result
  sensitive = true
}
`

func realTool(t testing.TB, line string) {
	t.Helper()
	installed, words := need.Reference(t), wordsOf(t, line)
	command := exec.Command(filepath.Join(installed, "current", "bin", words[0]), words[1:]...)
	command.Env = append(os.Environ(), "TF_CLI_CONFIG_FILE="+filepath.Join(installed, "cli.tfrc"), "TF_CLI_ARGS=-no-color", "TF_INPUT=0")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("the real %s: %v\n%s", line, err, output)
	}
}

func TestStateIsSharedWithTheRealTools(t *testing.T) {
	need.Thorough(t)
	files := []string{"main.tf", everyType, "m/main.tf", "variable \"value\" {}\nresource \"terraform_data\" \"inner\" { input = var.value }\n"}
	for _, name := range []string{"tofu", "terraform"} {
		t.Run("ours to "+name, func(t *testing.T) {
			folder(t, files...)
			succeed(t, name+" init", name+" apply -auto-approve")
			realTool(t, name+" init")
			realTool(t, name+" plan -detailed-exitcode")
		})
		t.Run(name+" to ours", func(t *testing.T) {
			folder(t, files...)
			realTool(t, name+" init")
			realTool(t, name+" apply -auto-approve")
			theirs, locks := storedState(t), string(read(t, ".terraform.lock.hcl"))
			succeed(t, name+" plan -detailed-exitcode", name+" init", name+" destroy -auto-approve")
			ours := storedState(t)
			equal(t, "objects, lineage, serial up", []any{ours.Len(), ours.Lineage, ours.Serial > theirs.Serial}, []any{0, theirs.Lineage, true})
			if _, selections, _ := strings.Cut(locks, "\nprovider"); !strings.HasSuffix(string(read(t, ".terraform.lock.hcl")), selections) {
				t.Errorf("init changed the selections:\n%s", read(t, ".terraform.lock.hcl"))
			}
		})
	}
}

// start runs the engine as a process, and returns its output and a function that kills it with its children.
func start(t *testing.T, args ...string) (output *bufio.Scanner, kill func()) {
	command := process(t, args...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	kill = func() {
		if command.ProcessState == nil {
			_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
			_ = command.Wait()
		}
	}
	t.Cleanup(kill)
	return bufio.NewScanner(pipe), kill
}

func TestStateIsLockedWhileInUse(t *testing.T) {
	folder(t, "main.tf", "resource \"terraform_data\" \"slow\" {\nprovisioner \"local-exec\" { command = \"sleep 600\" }\n}\n")
	output, kill := start(t, "apply", "-auto-approve")
	for output.Scan() && !strings.Contains(output.Text(), "Executing") {
		continue
	}
	for _, line := range []string{"tofu plan", "tofu apply -auto-approve -lock-timeout=50ms", "tofu state rm terraform_data.slow", "tofu taint terraform_data.slow"} {
		if o := call(t, line); o.status != 1 || !strings.Contains(o.stderr, "Error acquiring the state lock") {
			t.Errorf("%s: status %d\n%s", line, o.status, o.stderr)
		}
	}
	succeed(t, "tofu plan -lock=false", "tofu state list")
	kill()
	if o := succeed(t, "tofu plan"); !strings.Contains(o.stdout, "terraform_data.slow is tainted") {
		t.Errorf("an object whose provisioner was killed should be tainted:\n%s", o.stdout)
	}
	if _, err := os.Stat(".terraform.tfstate.lock.info"); err == nil {
		t.Error("the lock file is still there")
	}
}

func TestKilledApplyKeepsWhatItReported(t *testing.T) {
	const files = 24
	source := fmt.Sprintf("resource \"local_file\" \"f\" {\ncount = %d\nfilename = \"out/${count.index}\"\ncontent = count.index\n}\n", files)
	random := rand.New(rand.NewPCG(1, 2))
	for moment := 0; moment < files; moment += 2 {
		folder(t, "main.tf", source)
		succeed(t, "tofu init")
		output, kill := start(t, "apply", "-auto-approve")
		var reported []string
		for len(reported) <= moment && output.Scan() {
			if address, _, done := strings.Cut(output.Text(), ": Creation complete"); done {
				reported = append(reported, address)
			}
		}
		time.Sleep(time.Duration(random.IntN(1500)) * time.Microsecond)
		kill()
		recorded := storedState(t).Addresses()
		if len(recorded) < len(reported) || !slices.Equal(recorded[:len(reported)], reported) {
			t.Fatalf("reported %v, but recorded %v", reported, recorded)
		}
		if made, _ := os.ReadDir("out"); len(made) > len(recorded)+1 {
			t.Fatalf("%d files were made, but only %d recorded", len(made), len(recorded))
		}
		equal(t, "operations left", len(succeed(t, "tofu apply -auto-approve").operations()), files-len(recorded))
		succeed(t, "tofu plan -detailed-exitcode")
	}
}

func TestDamagedStateIsRefusedAndKept(t *testing.T) {
	resource := func(instance string) string {
		return `{"version":4,"resources":[{"mode":"managed","type":"terraform_data","name":"a","instances":[` + instance + `]}]}`
	}
	for _, damaged := range []string{
		"{", "[]", `{"version":3}`, `{"version":4,"outputs":{"a":{}}}`, `{"version":4,"resources":[{}]}`,
		resource(`{"index_key":[]}`), resource(`{"attributes":5}`), resource(`{"attributes":{"id":{}}}`), resource(`{},{}`),
		resource(`{"attributes":{},"sensitive_attributes":[[]]}`),
	} {
		folder(t, "main.tf", `resource "terraform_data" "a" {}`, "terraform.tfstate", damaged)
		o := call(t, "tofu apply -auto-approve")
		if _, mistakes := o.problems(); o.status != 1 || len(mistakes) != 1 || string(read(t, "terraform.tfstate")) != damaged {
			t.Errorf("%s: status %d\n%s", damaged, o.status, o.stderr)
		}
	}
}

func TestStateThatCannotBeSavedIsRescued(t *testing.T) {
	folder(t, "main.tf", "resource \"terraform_data\" \"a\" {}\nresource \"terraform_data\" \"b\" { input = terraform_data.a.id }", "file", "")
	o := call(t, "tofu apply -auto-approve -state-out=file/state")
	equal(t, "status and operations", []any{o.status, o.operations()}, []any{1, []string{"create terraform_data.a"}})
	succeed(t, "tofu state push errored.tfstate")
	equal(t, "addresses", storedState(t).Addresses(), []string{"terraform_data.a"})
}

func TestValueThatKeepsDoublingEndsTheCommand(t *testing.T) {
	source := "locals {\nl0 = format(\"%1000000s\", \"\")\n"
	for i := range 40 {
		source += fmt.Sprintf("l%d = \"${local.l%d}${local.l%[2]d}\"\n", i+1, i)
	}
	folder(t, "main.tf", source+"}\n")
	if output, err := process(t, "plan").CombinedOutput(); err == nil || !strings.Contains(string(output), "Expression too costly") {
		t.Errorf("%v\n%.2000s", err, output)
	}
}

func TestQuickEditsKeepABackupEach(t *testing.T) {
	folder(t, "main.tf", `resource "terraform_data" "a" { count = 3 }`)
	succeed(t, "tofu apply -auto-approve", "tofu state rm terraform_data.a[0]", "tofu state rm terraform_data.a[1]", "tofu state rm terraform_data.a[2]")
	backups, err := filepath.Glob("terraform.tfstate.*.backup")
	must(t, err)
	var sizes []int
	for _, backup := range backups {
		state, err := states.Decode(read(t, backup))
		must(t, err)
		sizes = append(sizes, state.Len())
	}
	if !slices.Equal(sizes, []int{3, 2, 1}) {
		t.Errorf("the backups hold %v objects, want 3, 2 and 1", sizes)
	}
}

func TestNoPipeOrDeviceIsReplaced(t *testing.T) {
	folder(t, "main.tf", `resource "terraform_data" "a" {}`)
	must(t, syscall.Mkfifo("pipe", 0o644))
	succeed(t, "tofu apply -auto-approve")
	for _, line := range []string{"tofu plan -out=pipe", "tofu taint -backup=pipe terraform_data.a"} {
		o := call(t, line)
		info, err := os.Lstat("pipe")
		must(t, err)
		if o.status != 1 || !strings.Contains(o.stderr, "not a regular file") || info.Mode().IsRegular() {
			t.Errorf("%s: status %d, mode %s\n%s", line, o.status, info.Mode(), o.stderr)
		}
	}
}
