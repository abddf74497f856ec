package agent

import (
	"net"

	"labctl/internal/protocol/wire"
)

// service serves the tools that talk in frames: ssh, labctl in a shell, and sudo on a terminal.
func (a *agent) service(conn *net.UnixConn) {
	wire.Serve(wire.NewConn(conn), toRunner(a, wire.Shell), toRunner(a, wire.SSH),
		wire.Sudo.Handle(func(c *wire.Conn, command wire.Command) (wire.Exit, error) {
			caller, err := a.caller(conn)
			if err != nil {
				return wire.Exit{}, err
			}
			user, err := a.become(caller, command.User)
			if err != nil {
				return wire.Exit{}, err
			}
			command.Env = append(command.Env, sudoEnvironment(caller)...)
			return a.execAs(c, user, command)
		}))
}

// toRunner passes an operation on to the runner, which answers it.
func toRunner[In, Out any](a *agent, op wire.Op[In, Out]) wire.Handler {
	return op.Forward(func(c *wire.Conn, request In) error {
		runner, err := dial(a, op, request)
		if err == nil {
			wire.Splice(c, runner)
		}
		return err
	})
}
