package config

// Access is the settings for getting in to a server. Other nodes have no sshd or sudo for them to act on.
type Access struct {
	PrivateKeyFile  string
	Port            int
	HostKeyChecking bool
	// More arguments for ssh, as a shell would split them.
	SSHArgs, SSHCommonArgs, SSHExtraArgs string

	// The ssh plugin's own settings. The first two beat Ansible's general ones, unless they are empty.
	SSHHostKeyChecking     string
	SSHTimeout, SSHRetries int
	SSHProgram, PrivateKey string

	AskPassword, AskBecomePassword   bool
	PasswordFile, BecomePasswordFile string
	// The passwords themselves, once they have been asked for or read.
	Password, BecomePassword string
}

// BecomePlugin is the settings of sudo or su alone. Each beats the general one, unless it is empty.
type BecomePlugin struct{ User, Password, Program, Flags, Dir string }
