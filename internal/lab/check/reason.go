package check

// The reasons for which a check does not pass. Results store them, so none is ever renamed or reused.
// docs/result-formats.md lists them.
const (
	// Of any check, or of a whole step.
	ReasonBlocked     = "blocked"
	ReasonWorkNotDone = "work-not-done"
	ReasonHidden      = "hidden"
	ReasonRefused     = "refused"
	ReasonNoScript    = "no-script"
	ReasonCannotStart = "cannot-start"

	// Limits.
	ReasonTimeLimit    = "time-limit"
	ReasonOutputLimit  = "output-limit"
	ReasonMemoryLimit  = "memory-limit"
	ReasonProcessLimit = "process-limit"
	ReasonDiskLimit    = "disk-limit"

	// Why there is no grade.
	ReasonUnsupported = "unsupported"
	ReasonBuiltinOnly = "builtin-only"
	ReasonStarved     = "starved"
	ReasonInterrupted = "interrupted"
	ReasonCannotGrade = "cannot-grade"

	// Why a command went wrong.
	ReasonScriptError     = "script-error"
	ReasonToolError       = "tool-error"
	ReasonTaskFailed      = "task-failed"
	ReasonHostUnreachable = "host-unreachable"
	ReasonToolNotRun      = "tool-not-run"
	ReasonNoTaskRan       = "no-task-ran"
	ReasonExitStatus      = "exit-status"

	// Answers.
	ReasonUnanswered       = "unanswered"
	ReasonWrongAnswer      = "wrong-answer"
	ReasonAnswerForm       = "answer-form"
	ReasonAnswerHedged     = "answer-hedged"
	ReasonAnswerIncomplete = "answer-incomplete"
	ReasonNothingToMeasure = "nothing-to-measure"

	// Things on a node.
	ReasonMissing      = "missing"
	ReasonNotAbsent    = "not-absent"
	ReasonWrongKind    = "wrong-kind"
	ReasonTooLarge     = "too-large"
	ReasonWrongContent = "wrong-content"
	ReasonWrongMode    = "wrong-mode"
	ReasonWrongOwner   = "wrong-owner"
	ReasonWrongTarget  = "wrong-target"
	ReasonWrongSetting = "wrong-setting"
	ReasonWrongValue   = "wrong-value"
	ReasonBadJSON      = "bad-json"
	ReasonChanged      = "changed"
	ReasonUnchanged    = "unchanged"
	ReasonNotRunning   = "not-running"
	ReasonNotStopped   = "not-stopped"
	ReasonNoResponse   = "no-response"
	ReasonWrongStatus  = "wrong-status"

	// Runs of the tools.
	ReasonWrongRunMode   = "wrong-run-mode"
	ReasonWrongRecap     = "wrong-recap"
	ReasonWrongOutcome   = "wrong-outcome"
	ReasonNotIdempotent  = "not-idempotent"
	ReasonHiddenChange   = "hidden-change"
	ReasonWrongInventory = "wrong-inventory"
	ReasonWrongWinner    = "wrong-winner"
	ReasonWrongPlan      = "wrong-plan"
	ReasonWrongOrder     = "wrong-order"
	ReasonNoDependency   = "no-dependency"
	ReasonWrongState     = "wrong-state"
	ReasonEditedState    = "edited-state"
)
