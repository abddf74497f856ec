// Package awscmd is the aws command, over the practice cloud: what someone lists, describes, tags, creates or deletes by hand.
package awscmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/cloud/model"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

type attrs = account.Attrs

// The real command's exit statuses.
const (
	transferFailed = 1
	badUsage       = 252
	badSetUp       = 253
	refusedByAWS   = 254
	otherFailure   = 255
)

// command is one row of a service's table.
type command struct {
	options model.Words // see parseOption
	// run is one transaction, which may be repeated. What it must do only once, it leaves in request.then.
	run func(r *request) (record, error)
}

type commands map[string]command

func services() map[string]func() commands {
	return map[string]func() commands{"ec2": ec2Commands, "iam": iamCommands, "s3": s3Commands, "s3api": s3apiCommands, "sts": stsCommands}
}

func stsCommands() commands {
	return commands{"get-caller-identity": {"", func(*request) (record, error) {
		return record{{"UserId", model.CallerID}, {"Account", model.AccountID}, {"Arn", model.CallerARN}}, nil
	}}}
}

// request is a command that is being run.
type request struct {
	*model.Store
	given attrs // its options, by name
	call  tool.Call
	then  func() error
}

func (r *request) text(option string) string    { return r.given.Text(option) }
func (r *request) texts(option string) []string { return r.given.Texts(option) }

// failure is an error that is already worded as the real command words it.
type failure struct {
	text   string
	status int
}

func (f *failure) Error() string { return f.text }

func usageError(format string, args ...any) error {
	return &failure{"aws: [ERROR]: An error occurred (ParamValidation): " + fmt.Sprintf(format, args...), badUsage}
}

// occurred words AWS's refusal of an operation.
func occurred(operation string, fault *model.Fault) string {
	return fmt.Sprintf("An error occurred (%s) when calling the %s operation: %s", cmp.Or(fault.Code, "InvalidParameterValue"), operation, fault.Message)
}

// Main runs one aws command.
func Main(ctx context.Context, call tool.Call) int {
	err := run(ctx, call)
	if err == nil {
		return 0
	}
	wording, lacks := errors.AsType[message.Message](err)
	if lacking, found := errors.AsType[*account.Lacking](err); found {
		wording, lacks = message.New("cloud.aws-lacks").With("Feature", lacking.Feature), true
	}
	if lacks {
		fmt.Fprintf(call.Stderr, "\naws: [ERROR]: Not supported by labctl. %s\n", wording)
		call.Emit(event.Event{Unsupported: event.NewProblem(wording, event.Position{})})
		return badSetUp
	}
	failed, worded := errors.AsType[*failure](err)
	if !worded {
		failed = &failure{"aws: [ERROR]: " + err.Error(), otherFailure}
	}
	if failed.text == "" {
		return failed.status
	} else if strings.HasPrefix(failed.text, "aws:") {
		fmt.Fprintln(call.Stderr)
	}
	fmt.Fprintln(call.Stderr, failed.text)
	call.Emit(event.Event{Mistake: &event.Problem{Message: failed.text}})
	return failed.status
}

func run(ctx context.Context, call tool.Call) error {
	global, words, err := takeGlobal(call.Args)
	switch {
	case err != nil:
		return err
	case global.Bool("version"):
		fmt.Fprintf(call.Stdout, "aws-cli/%s labctl's practice cloud\n", facts.CommandVersion)
		return nil
	case len(words) > 0 && len(words) <= 3 && words[len(words)-1] == "help" && (len(words) < 3 || words[0] != "s3"):
		return help(call, words[:len(words)-1])
	}
	found, err := find(words)
	if err != nil {
		return err
	}
	service, name := words[0], words[1]
	if service == "ec2" {
		found.options += " dry-run?"
	}
	given, err := parseOptions(service, name, found.options, words[2:])
	if err != nil {
		return err
	}
	print, err := printer(cmp.Or(global.Text("output"), os.Getenv("AWS_DEFAULT_OUTPUT"), "json"), global.Text("query"))
	if err != nil {
		return err
	}
	in := account.Of(call)
	if in == nil {
		return message.Sentences(message.New("cloud.aws-needs-cloud"), account.HowToGetOne(call))
	}
	region := cmp.Or(global.Text("region"), account.DefaultRegion())
	if !facts.Regions.Has(region) {
		return fmt.Errorf("Could not connect to the endpoint URL: there is no region %q.%s", region, suggest.Hint(region, facts.Regions.Names()))
	}
	r := &request{given: given, call: call}
	var response record
	err = model.Transact(ctx, in, region, func(s *model.Store) (err error) {
		r.Store, r.then = s, nil
		if response, err = found.run(r); err == nil && given.Bool("dry-run") {
			return model.Faultf("DryRunOperation", "Request would have succeeded, but DryRun flag is set.")
		}
		return err
	})
	if fault, refused := errors.AsType[*model.Fault](err); refused {
		return &failure{"aws: [ERROR]: " + occurred(operationOf(name), fault), refusedByAWS}
	}
	if err == nil && r.then != nil {
		err = r.then()
	}
	if err != nil || response == nil {
		return err
	}
	return print(call.Stdout, response)
}

// operationOf gives the API's name for a command, such as DescribeVpcs.
func operationOf(name string) string {
	var operation string
	for word := range strings.SplitSeq(cmp.Or(map[string]string{"ls": "list-objects-v2", "wait": "describe-instances"}[name], name), "-") {
		operation += strings.ToUpper(word[:1]) + word[1:]
	}
	return operation
}

func tableOf(service string) (commands, error) {
	if table := services()[service]; table != nil {
		return table(), nil
	}
	// These are the command's own, or its names for services that the API calls otherwise.
	if facts.Services.Has(service) || model.Words("configure login logout history ddb deploy configservice cli-dev").Has(service) {
		return nil, model.Lacks("aws %s", service)
	}
	return nil, usageError("argument command: Found invalid choice '%s'.%s", service, suggest.Hint(service, slices.Sorted(maps.Keys(services()))))
}

func find(words []string) (command, error) {
	if len(words) == 0 {
		return command{}, usageError("the following arguments are required: command. `aws help` lists them.")
	}
	table, err := tableOf(words[0])
	if err != nil {
		return command{}, err
	}
	if len(words) == 1 {
		return command{}, usageError("the following arguments are required: operation. `aws %s help` lists them.", words[0])
	}
	if found, known := table[words[1]]; known {
		return found, nil
	}
	if facts.Commands(words[0]).Has(words[1]) || words[1] == "wait" || words[0] == "s3" && model.Words("presign website").Has(words[1]) {
		return command{}, model.Lacks("aws %s %s", words[0], words[1])
	}
	return command{}, usageError("argument operation: Found invalid choice '%s'.%s", words[1], suggest.Hint(words[1], slices.Sorted(maps.Keys(table))))
}

// help lists the commands of every service, of one, or one command, each with its options.
func help(call tool.Call, about []string) error {
	names := slices.Sorted(maps.Keys(services()))
	if len(about) > 0 {
		names = about[:1]
	}
	if len(about) > 1 {
		if _, err := find(about); err != nil {
			return err
		}
	}
	var text strings.Builder
	for _, service := range names {
		table, err := tableOf(service)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if len(about) < 2 || about[1] == name {
				fmt.Fprintln(&text, strings.TrimSpace(fmt.Sprint("aws ", service, " ", name, " ", synopsis(table[name].options))))
			}
		}
	}
	fmt.Fprintf(call.Stdout, "%s\nEvery command also takes --region REGION, --query JMESPATH and --output json|text.\n", &text)
	return nil
}
