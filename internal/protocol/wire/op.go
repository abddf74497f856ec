package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"labctl/internal/protocol/tool"
)

// Op names an operation, and fixes the types of its request and its reply.
type Op[In, Out any] string

// None is the request or reply of an operation that needs none.
type None struct{}

// Begin starts the operation on a fresh connection.
func (op Op[In, Out]) Begin(c *Conn, request In) error {
	payload, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return c.Send(Request, append([]byte(op+"\n"), payload...))
}

// Await reads up to the operation's end, handing every other frame to each, which may be nil.
func (op Op[In, Out]) Await(c *Conn, each func(Kind, []byte) error) (Out, error) {
	var reply Out
	for {
		kind, payload, err := c.Receive()
		switch {
		case err != nil:
			return reply, err
		case kind == Reply:
			return reply, json.Unmarshal(payload, &reply)
		case kind == Failure:
			fault := new(Fault)
			if err := json.Unmarshal(payload, fault); err != nil {
				return reply, err
			}
			return reply, fault
		case each != nil:
			if err := each(kind, payload); err != nil {
				return reply, err
			}
		}
	}
}

// Handler serves one operation.
type Handler struct {
	name  string
	serve func(c *Conn, request []byte) error
}

// Handle pairs the operation with the function that serves it.
func (op Op[In, Out]) Handle(serve func(*Conn, In) (Out, error)) Handler {
	return op.Forward(func(c *Conn, request In) error {
		reply, err := serve(c, request)
		if err != nil {
			return err
		}
		return SendJSON(c, Reply, reply)
	})
}

// Forward is Handle for a function that has someone else send the reply.
func (op Op[In, Out]) Forward(serve func(*Conn, In) error) Handler {
	return Handler{string(op), func(c *Conn, payload []byte) error {
		var request In
		if err := json.Unmarshal(payload, &request); err != nil {
			return err
		}
		return serve(c, request)
	}}
}

// Serve answers the one operation of a connection, and closes it.
func Serve(c *Conn, handlers ...Handler) {
	defer c.Close()
	kind, payload, err := c.Receive()
	if err != nil || kind != Request {
		return
	}
	name, request, _ := bytes.Cut(payload, []byte("\n"))
	err = fmt.Errorf("unknown operation %q", name)
	for _, handler := range handlers {
		if handler.name == string(name) {
			err = handler.serve(c, request)
		}
	}
	if err != nil {
		_ = SendJSON(c, Failure, FaultOf(err))
	}
}

// Fault is an error that the other end reported, as opposed to a broken connection.
type Fault struct {
	Message string `json:"message"`
	Login   bool   `json:"login,omitempty"`
	Become  bool   `json:"become,omitempty"`
	// LogInAgain is set when the ticket is from before the server last booted.
	LogInAgain bool `json:"log_in_again,omitempty"`
	// Content is set when what was uploaded is to blame, and not the machine.
	Content bool `json:"content,omitempty"`
}

// FaultOf prepares an error for travel.
func FaultOf(err error) *Fault {
	if fault, direct := err.(*Fault); direct { //nolint:errorlint // a wrapped one has more to say
		return fault
	}
	return &Fault{Message: err.Error(), Login: errors.Is(err, tool.ErrLogin), Become: errors.Is(err, tool.ErrBecome)}
}

func (f *Fault) Error() string { return f.Message }

// Is lets a refused account be recognised after its travel.
func (f *Fault) Is(target error) bool {
	return f.Login && target == tool.ErrLogin || f.Become && target == tool.ErrBecome
}
