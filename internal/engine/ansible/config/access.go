package config

// Access is the settings for getting in to a server. Other nodes have no sshd or sudo for them to act on.
type Access struct {
	PrivateKeyFile  string
	Port            int
	HostKeyChecking bool
	// More arguments for ssh, as a shell would split them.
	SSHArgs, SSHCommonArgs, SSHExtraArgs string

	AskPassword, AskBecomePassword   bool
	PasswordFile, BecomePasswordFile string
	// The passwords themselves, once they have been asked for or read.
	Password, BecomePassword string
}
