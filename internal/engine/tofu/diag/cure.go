package diag

import (
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
)

// Problem is an error as the grader hears of it: as the tool words it, and then with a cure in the learner's language.
func Problem(summary, detail string, at event.Position) *event.Problem {
	return event.NewProblem(message.Sentences(message.Verbatim(strings.TrimSuffix(summary+": "+detail, ": ")), cure(summary)), at)
}

// usualCure ends a refusal that has no better one.
const usualCure = "Leave it out, or use the real tool."

// Refusal is what the grader hears of something that the engine lacks.
func Refusal(detail string, at event.Position) *event.Problem {
	said := strings.TrimSuffix(detail, " "+usualCure)
	return event.NewProblem(message.Sentences(message.Verbatim(said), message.New("cure.use-real")), at)
}

// cure knows the commonest errors by their headlines, since HCL and the real tools give them no codes.
func cure(summary string) message.Message {
	switch summary {
	case "Unclosed configuration block":
		return message.New("cure.hcl-close-block")
	case "Invalid multi-line string", "Unterminated template string":
		return message.New("cure.hcl-close-string")
	case "Invalid character":
		return message.New("cure.hcl-character")
	case "Argument or block definition required", "Invalid block definition":
		return message.New("cure.hcl-definition")
	case "Missing newline after argument", "Unexpected comma after argument", "Invalid single-argument block definition", "Missing newline after block definition":
		return message.New("cure.hcl-one-a-line")
	case "Missing item separator", "Missing attribute separator", "Missing argument separator", "Unterminated tuple constructor expression", "Unterminated object constructor expression", "Unbalanced parentheses", "Unterminated function call":
		return message.New("cure.hcl-separator")
	case "Invalid expression", "Missing expression":
		return message.New("cure.hcl-expression")
	case "Invalid escape sequence":
		return message.New("cure.hcl-escape")
	case "Unclosed template interpolation sequence", "Extra characters after interpolation expression":
		return message.New("cure.hcl-interpolation")
	case "Invalid reference":
		return message.New("cure.hcl-reference")
	case "Unsupported argument", "Unsupported attribute", "Unsupported block type", "Invalid resource type", "Call to unknown function":
		return message.New("cure.hcl-spelling")
	case "Missing required argument":
		return message.New("cure.hcl-required")
	case "Attribute redefined":
		return message.New("cure.hcl-twice")
	case "Reference to undeclared resource", "Reference to undeclared input variable", "Reference to undeclared local value", "Reference to undeclared module":
		return message.New("cure.hcl-undeclared")
	case "No value for required variable":
		return message.New("cure.hcl-no-value")
	case "Inconsistent dependency lock file", "Missing required provider", "Module not installed":
		return message.New("cure.hcl-init")
	case "Saved plan is stale":
		return message.New("cure.hcl-stale")
	}
	return message.Message{}
}
