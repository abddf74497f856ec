package wire

// What an interactive shell needs beyond a replay.
const (
	Scan Op[Survey, Listing]   = "scan" // of an agent
	Swap Op[Replacement, bool] = "swap" // of an agent; false if the file was not as expected
	// Shell is labctl typed on the control node, which the runner serves. It sends Stdout and Stderr
	// frames, and Stdin frames that hold ReadLine or ReadAhead, each of which is answered by one Stdin.
	Shell Op[ShellCall, Exit] = "shell"
)

// ShellVariable names, in an interactive shell's environment, the terminal that it runs on.
const ShellVariable = "LABCTL_SHELL"

// What the runner can ask of labctl's standard input.
const (
	ReadLine  = "line"  // one line with its newline; nothing means the end of input
	ReadAhead = "ahead" // all that has been typed and not yet read
)

// ShellCall is labctl's arguments, as typed in an interactive shell.
type ShellCall struct {
	Terminal string
	Args     []string
	Dir      string
	// Attended is set when its input is a terminal on which nothing has been typed ahead.
	Attended bool
	Columns  int
}

// Survey asks for the regular files of the workspace.
type Survey struct {
	Skip    []string // globs
	Files   int      // how many to list, at most
	Largest int64    // the size of the largest file to read
}

// Listing answers a Survey.
type Listing struct {
	Digests map[string]string // by relative path: the hexadecimal SHA-256, or else Unread
	Cut     bool              // there are more files than were asked for
}

// Unread stands for the digest of a link, a special file, or a file that is too large.
const Unread = "unread"

// Replacement changes a file of the workspace, unless someone else has.
type Replacement struct {
	File   File
	Expect string // its digest; empty if it should be absent
}
