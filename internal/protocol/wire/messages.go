package wire

import (
	"io/fs"

	"labctl/internal/protocol/tool"
)

// Names and places that are the same in every node.
const (
	Control   = "control"
	Learner   = "learner" // the account that runs steps on the control node
	Workspace = "/workspace"
	OwnDir    = "/.labctl"
	Binary    = OwnDir + "/labctl"
	ToolDir   = "/usr/local/bin"
	// ShadowDir takes ToolDir's place, first on PATH, where the real tools may be in ToolDir.
	ShadowDir = "/run/labctl/bin"
)

// The first argument that gives the binary a role. Package roles has the table.
const (
	AgentArg   = "__agent"
	SandboxArg = "__sandbox"
	ChrootArg  = "__chroot"
	ToolArg    = "__tool" // an engine or a worker, as its Orders say
	ProbeArg   = "__probe"
	LoginArg   = "__login"
	UnpackArg  = "__unpack"
	DiscardArg = "__discard"
)

// JQ is started as an engine is, so that one process serves every call, but has nothing to tell the runner.
const JQ = "jq"

// What the runner asks of an agent.
const (
	Init    Op[Setup, None]          = "init"
	Exec    Op[Command, Exit]        = "exec"
	Work    Op[WorkCall, []byte]     = "work"
	Put     Op[Upload, None]         = "put"
	Stat    Op[Lookup, File]         = "stat"
	Mark    Op[string, None]         = "mark"    // remembers every file under a name
	Changes Op[string, []Change]     = "changes" // since a mark, which is then forgotten
	KillAll Op[None, None]           = "kill-all"
	Network Op[NetworkAddress, None] = "network" // then packets, as Stdin and Stdout
)

// What an agent asks of the runner, and a tool of its agent.
const (
	Engine Op[EngineStart, Exit] = "engine" // the agent, not the runner, sends the reply
	SSH    Op[Login, Exit]       = "ssh"
	Sudo   Op[Command, Exit]     = "sudo"
	Limit  Op[string, None]      = "limit" // the name of a limit that was hit
)

// Setup turns a fresh machine into a node.
type Setup struct {
	Name     string
	Early    bool // nobody waits for the node yet, so it can afford to start more ahead of time
	Users    []string
	Env      []string // for every process
	Tools    []string // names to link to the binary
	Engines  []string // the tools that the agent starts with a private channel
	Hosts    string   // lines for /etc/hosts
	Limits   Limits
	Briefing Briefing
}

// Limits are the bounds that an agent keeps its node within.
type Limits struct {
	Memory, Disk int64 // bytes
	Processes    int   // threads count too
}

// OwnThreads is how far beyond a node's limit of processes the kernel's cap lies. It leaves room for the
// threads of labctl's own processes, and lets the agent see that a limit was passed and name it.
const OwnThreads = 512

// The names of the limits that an agent reports.
const (
	MemoryLimit  = "memory"
	DiskLimit    = "disk"
	ProcessLimit = "processes"
	// HostDiskFull is no limit, and not the learner's doing: the disk that the node shares has run out.
	HostDiskFull = "host disk"
)

// Briefing is what an engine knows of its lab.
type Briefing struct {
	Nodes   []tool.Node
	Watched []string
	Cloud   bool       // the lab has a practice account
	Real    *RealTools // nil for the built-in engines
}

// RealTools says where the host's Ansible and OpenTofu are. What it names is mounted in every node,
// unless the node is on another machine.
type RealTools struct {
	Python      string            // the one that runs Ansible
	Packages    string            // the folder that holds the package ansible
	Programs    map[string]string // tofu and terraform
	CLIConfig   string
	HomeLinks   map[string]string // folders to link from the learner's home, by their path within it
	Mounts      []string
	MixedImages bool // not every node has the control node's image
	Servers     bool // the lab has servers, which are reached with OpenSSH and have a Python of their own
}

// Command is a process to run on a node.
type Command struct {
	Argv []string // empty means the account's login shell
	Dir  string   // empty means the account's home
	User string   // empty means the node's login user
	Env  []string
	// Words are set if Argv is bash with a script that is only these words. An engine then starts without bash.
	Words []string

	Login    bool  // the account must be one that ssh lets in
	Stdin    bool  // Stdin frames follow; otherwise it reads /dev/null
	Merge    bool  // standard error goes with standard output, in order
	Terminal *Size // give it a terminal, which implies Stdin and Merge
	Alone    bool  // what it leaves running ends with it
}

// Size is a terminal's size.
type Size struct{ Rows, Cols uint16 }

// Exit is how a process ended.
type Exit struct {
	Code     int // 128 and the signal's number, if Signaled
	Signaled bool
}

// Login is `ssh` from the control node.
type Login struct {
	Host, User string
	Command    string // empty means a login shell
	Terminal   *Size
	Term       string
}

// EngineStart opens an engine's channel to the runner.
type EngineStart struct {
	Tool string
	Args []string
	Dir  string
}

// Orders are the first frame that a tool process reads. They hold the user's environment, which must not
// reach its loader or runtime. Without a Tool, it is to be a worker.
type Orders struct {
	EngineStart
	Env      []string
	Umask    int
	UID, GID int
	Groups   []int
	Files    []int // the number that each passed file is to have
	Briefing Briefing
}

// WorkCall is a module's request on its way to a worker.
type WorkCall struct {
	ID      int
	Account tool.Account
	Ticket  string // on a server: see LoggedIn
	Request []byte
	Cloud   *CloudCall `json:",omitempty"` // if set, the call is for the runner itself
}

// WorkReturn answers the WorkCall with the same ID.
type WorkReturn struct {
	ID    int
	Reply []byte
	Fault *Fault
	Cloud *CloudReturn `json:",omitempty"`
}

// FileKind is what is at a path.
type FileKind string

// The kinds of file.
const (
	Absent    FileKind = "absent"
	Regular   FileKind = "file"
	Directory FileKind = "directory"
	Link      FileKind = "link"
	Special   FileKind = "special file"
)

// File is a path on a node and what is there.
type File struct {
	Path     string
	Kind     FileKind
	Mode     uint32 // permissions with setuid, setgid and sticky, as chmod takes them
	UID, GID int
	Owner    string `json:",omitempty"`
	Group    string `json:",omitempty"`
	Size     int64
	Modified int64  // nanoseconds since 1970
	Target   string `json:",omitempty"` // of a link
	Data     []byte `json:",omitempty"`
	Cut      bool   `json:",omitempty"` // Data is only the start
}

// FileMode converts Mode for package os.
func (f File) FileMode() fs.FileMode {
	mode := fs.FileMode(f.Mode & 0o777)
	for bit, flag := range map[uint32]fs.FileMode{0o4000: fs.ModeSetuid, 0o2000: fs.ModeSetgid, 0o1000: fs.ModeSticky} {
		if f.Mode&bit != 0 {
			mode |= flag
		}
	}
	return mode
}

// Lookup asks for one File.
type Lookup struct {
	Path   string
	Follow bool  // describe what a link leads to
	Read   int64 // how many bytes of content are wanted, at most
}

// Upload lays files over a folder, which no link leads out of. An Absent file is removed.
type Upload struct {
	Dir   string
	Owner string // of every file; empty keeps each file's UID, GID and time
	Files []File
}

// Change is a path that differs from a mark.
type Change struct {
	Before, After File
	Content       bool // the bytes, or a link's target, differ
	Appended      bool // the file grew, and still starts as it did
}

// NetworkAddress puts a node on its lab's private network.
type NetworkAddress struct {
	IP   [4]byte
	Mask [4]byte
}
