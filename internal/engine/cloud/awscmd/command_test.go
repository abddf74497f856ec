package awscmd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// session runs command lines, split at spaces, on an account of its own.
type session struct {
	*testing.T
	journal tool.Journal
}

func newSession(t *testing.T) session {
	t.Parallel()
	return session{t, account.Memory()}
}

func (s session) run(line string) (output string, status int, unsupported bool) {
	var text strings.Builder
	status = Main(s.Context(), tool.Call{
		Args: strings.Fields("--region us-east-1 --output text " + line), Stdin: strings.NewReader("input"), Stdout: &text, Stderr: &text, Cloud: s.journal,
		Emit: func(e event.Event) { unsupported = unsupported || e.Unsupported != nil },
	})
	return strings.TrimSpace(text.String()), status, unsupported
}

func (s session) do(line string) string {
	s.Helper()
	output, status, _ := s.run(line)
	if status != 0 {
		s.Fatalf("%s exits with %d: %s", line, status, output)
	}
	return output
}

func (s session) prints(line, want string) {
	s.Helper()
	if got := s.do(line); got != want {
		s.Errorf("%s prints %q, and not %q", line, got, want)
	}
}

func (s session) fails(line string, want int, saying string) {
	s.Helper()
	if output, status, unsupported := s.run(line); status != want || !strings.Contains(output, saying) || unsupported != (want == badSetUp) {
		s.Errorf("%s exits with %d (unsupported: %v): %s", line, status, unsupported, output)
	}
}

// No recording can show these, because moto allows them.
func TestItRefusesWhatAWSRefuses(t *testing.T) {
	s := newSession(t)
	s.fails("ec2 run-instances --image-id ami-0c55b159cbfafe1f0", refusedByAWS, "InvalidAMIID.NotFound")
	vpc := s.do("ec2 create-vpc --cidr-block 10.0.0.0/16 --query Vpc.VpcId")
	subnet := s.do("ec2 create-subnet --cidr-block 10.0.0.0/24 --query Subnet.SubnetId --vpc-id " + vpc)
	group := s.do("ec2 create-security-group --group-name web --description web --query GroupId --vpc-id " + vpc)
	image := s.do("ec2 describe-images --owners 099720109477 --filters Name=name,Values=*noble*amd64* --query Images[0].ImageId")
	id := s.do("ec2 run-instances --instance-type t3.micro --query Instances[0].InstanceId --image-id " + image + " --subnet-id " + subnet + " --security-group-ids " + group)
	s.fails("ec2 delete-subnet --subnet-id "+subnet, refusedByAWS, "DependencyViolation")
	s.fails("ec2 delete-security-group --group-id "+group, refusedByAWS, "DependencyViolation")
	s.fails("ec2 terminate-instances --dry-run --instance-ids "+id, refusedByAWS, "DryRunOperation")
	s.do("ec2 wait instance-running --instance-ids " + id)
	s.do("ec2 terminate-instances --instance-ids " + id)
	s.do("ec2 delete-subnet --subnet-id " + subnet)
	s.do("ec2 delete-security-group --group-id " + group)
	s.do("ec2 delete-vpc --vpc-id " + vpc)

	s.do("s3 mb s3://site")
	s.prints("s3api get-bucket-encryption --bucket site --query *.Rules[].*.SSEAlgorithm", "AES256")
	s.fails("s3api put-bucket-acl --bucket site --acl public-read", refusedByAWS, "AccessControlListNotSupported")
	public := `s3api put-bucket-policy --bucket site --policy {"Statement":{"Effect":"Allow","Principal":"*","Action":"s3:GetObject","Resource":"arn:aws:s3:::site/*"}}`
	s.fails(public, refusedByAWS, "AccessDenied")
	s.do("s3api delete-public-access-block --bucket site")
	s.do(public)
}

func TestWhatIsRealIsRefusedByNameAndASlipIsAMistake(t *testing.T) {
	s := newSession(t)
	s.fails("lambda list-functions", badSetUp, "aws lambda")
	s.fails("ec2 describe-snapshots", badSetUp, "aws ec2 describe-snapshots")
	s.fails("ec2 create-vpc --ipv6-pool p", badSetUp, "--ipv6-pool")
	s.fails("ec2 describe-vpcs --output table", badSetUp, "--output table")
	s.fails("ec3 describe-vpcs", badUsage, `"ec2"`)
	s.fails("ec2 describe-vcps", badUsage, `"describe-vpcs"`)
	s.fails("iam create-user --user-name ada --tags key=a,value=b", badUsage, "must be one of: Key, Value")
	s.fails("iam create-user --user-name ada --query [.", badUsage, "--query")
	s.prints("iam list-users --query length(Users)", "0")
}

func TestEveryCommandIsRealAndAnswersNonsense(t *testing.T) {
	s := newSession(t)
	for service, table := range services() {
		for name, c := range table() {
			if service != "s3" && name != "wait" && !facts.Commands(service).Has(name) {
				t.Errorf("the real aws has no %s %s", service, name)
			}
			s.journal = account.Memory()
			s.do("s3 mb s3://nonsense")
			required, all := "", ""
			for _, word := range c.options.All() {
				o := parseOption(word)
				text := " --" + o.name + " nonsense"
				switch {
				case o.positional:
					text = " s3://nonsense/none"
				case o.flag:
					text = " --" + o.name
				case o.keys != nil:
					text = " --" + o.name + " " + strings.Join(o.keys, "=nonsense,") + "=nonsense"
				}
				if all += text; o.required {
					required += text
				}
			}
			for _, options := range []string{required, all} {
				if output, status, _ := s.run(service + " " + name + options); status == otherFailure || strings.Contains(output, "Unknown options") {
					t.Errorf("%s %s%s: %s", service, name, options, output)
				}
			}
		}
	}
}

func TestVersionsOutliveADeletion(t *testing.T) {
	s := newSession(t)
	s.do("s3 mb s3://kept")
	s.do("s3api put-bucket-versioning --bucket kept --versioning-configuration Status=Enabled")
	s.do("s3 cp - s3://kept/a")
	s.do("s3 rm s3://kept/a")
	s.fails("s3 rb s3://kept --force", transferFailed, "BucketNotEmpty")
	s.do("s3api delete-object --bucket kept --key a --version-id " + s.do("s3api list-object-versions --bucket kept --query DeleteMarkers[0].VersionId"))
	s.prints("s3 cp s3://kept/a -", "input")
}

func TestADownloadStaysInItsFolder(t *testing.T) {
	s, dir := newSession(t), t.TempDir()
	s.do("s3 mb s3://files")
	s.do("s3 cp - s3://files/../outside")
	s.do("s3 cp - s3://files/deep/inside")
	s.do("s3 sync s3://files " + filepath.Join(dir, "copy"))
	if _, err := os.Stat(filepath.Join(dir, "outside")); err == nil {
		t.Error("a key led out of the folder")
	}
	if content, err := os.ReadFile(filepath.Join(dir, "copy", "deep", "inside")); string(content) != "input" {
		t.Errorf("the file holds %q: %v", content, err)
	}
}

func TestShorthand(t *testing.T) {
	for text, want := range map[string]string{
		"Name=tag:Team,Values=web,db":              `{"Name":"tag:Team","Values":["web","db"]}`,
		"Values=a,b, Name=x":                       `{"Name":"x","Values":["a","b"]}`,
		`Key=a=b,Value="c, d"`:                     `{"Key":"a=b","Value":"c, d"}`,
		`Key=日本語,Value=a\,b`:                       `{"Key":"日本語","Value":"a,b"}`,
		"Tags=[{Key=a,Value=},{Key=b,Value=c d}]":  `{"Tags":[{"Key":"a","Value":""},{"Key":"b","Value":"c d"}]}`,
		"Tags=[{Key=a":                             "null",
		"Key":                                      "null",
		"Key='a":                                   "null",
		"Key=" + strings.Repeat("[", deepest*1000): "null",
	} {
		parsed, err := parseShorthand(text)
		if got, _ := json.Marshal(parsed); string(got) != want || (err != nil) != (want == "null") {
			t.Errorf("%.60s gives %s: %.200v", text, got, err)
		}
	}
}

func TestOnlyCopyTakesAStream(t *testing.T) {
	s := newSession(t)
	s.do("s3 mb s3://files")
	s.do("s3 cp - s3://files/a")
	for _, line := range []string{"s3 sync - s3://files --delete", "s3 mv s3://files/a -", "s3 cp s3://files - --recursive"} {
		s.fails(line, badUsage, "Streaming")
	}
	s.prints("s3 cp s3://files/a -", "input")
}

func TestAnUploadGetsTheSameTypeOnEveryMachine(t *testing.T) {
	s, dir := newSession(t), t.TempDir()
	s.do("s3 mb s3://files")
	// Most machines' mime.types know .deb.
	for name, want := range map[string]string{"INDEX.HTML": "text/html", "app.js": "text/javascript", "tool.deb": "binary/octet-stream"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
		s.do("s3 cp " + filepath.Join(dir, name) + " s3://files")
		s.prints("s3api head-object --bucket files --query ContentType --key "+name, want)
	}
}

func TestAnOwnerAliasFindsEveryImageThatShowsIt(t *testing.T) {
	s := newSession(t)
	const ubuntu = " --filters Name=name,Values=*noble*amd64* --query Images[].ImageOwnerAlias"
	s.prints("ec2 describe-images --owners amazon"+ubuntu, "amazon")
	s.prints("ec2 describe-images --owners 137112412989"+ubuntu, "")
}
