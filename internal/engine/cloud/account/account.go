// Package account keeps the objects of a practice account, and changes them in transactions.
//
// An account is a journal: a line of JSON for each transaction, with the objects that it wrote. A command
// reads the journal once and then only what others add, so a change costs the same in a large account as in a small one.
// The journal lies in a folder, or in a lab's runner, where the learner's code cannot reach it.
package account

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"labctl/internal/base/message"
	"labctl/internal/engine/cloud/facts"
	"labctl/internal/protocol/tool"
)

const (
	// Variable names the folder of an account outside a lab.
	Variable = "LABCTL_CLOUD"
	// MaxSize bounds all that an account holds, and MaxBody one S3 object.
	MaxSize = 32 << 20
	MaxBody = 8 << 20
	// compactFrom is the size below which a journal is not worth rewriting.
	compactFrom = 256 << 10
)

// Object is one thing in the account.
type Object struct {
	Type   string `json:"type"`
	Region string `json:"region,omitempty"` // empty for what belongs to no region
	ID     string `json:"id"`
	Attrs  Attrs  `json:"attributes,omitempty"`
	Body   []byte `json:"body,omitempty"`
	// Supplied marks what AWS makes by itself, such as a default VPC.
	Supplied bool `json:"supplied,omitempty"`
	// Deleted marks the journal's record of a deletion.
	Deleted bool `json:"deleted,omitempty"`
}

// Lacking is the error for something that AWS has and the practice cloud does not.
type Lacking struct{ Feature string }

func (l *Lacking) Error() string { return "the practice cloud does not have " + l.Feature }

// Account is one command's view of an account. It is not safe for concurrent use.
type Account struct {
	journal tool.Journal
	seen    tool.JournalPlace
	tables  map[string]*table
	written []*Object // by the open transaction
	// compactSize is the journal's size when it was last known to hold nothing outdated.
	compactSize int
}

type key struct{ region, id string }

// table holds one type's objects in the order of their making, with nil in place of a deleted one.
type table struct {
	objects []*Object
	index   map[key]int
}

// New returns the account in a journal. Nothing is read yet.
func New(journal tool.Journal) *Account {
	return &Account{journal: journal, tables: map[string]*table{}}
}

// Of returns a command's account, or nil if it has none. In a lab, only the lab can give it one.
func Of(call tool.Call) *Account {
	if call.Cloud != nil {
		return New(call.Cloud)
	}
	if dir := os.Getenv(Variable); dir != "" && call.Lab == nil {
		return New(Folder(dir))
	}
	return nil
}

// Transact runs work on the account as it is now, and keeps all of its writes or, after an error, none.
// If another command writes in between, work is run again.
func (a *Account) Transact(ctx context.Context, work func() error) error {
	for {
		if _, err := a.exchange(ctx, tool.JournalRequest{}); err != nil {
			return err
		}
		err := work()
		if len(a.written) == 0 {
			return err
		}
		kept := false
		if err == nil {
			kept, err = a.commit(ctx)
		}
		a.written = nil
		if kept {
			return nil
		}
		a.seen, a.tables = tool.JournalPlace{}, map[string]*table{}
		if err != nil {
			return err
		}
	}
}

func (a *Account) commit(ctx context.Context) (kept bool, err error) {
	line, err := json.Marshal(a.written)
	if err != nil {
		return false, err
	}
	request := tool.JournalRequest{Write: append(line, '\n')}
	if size := a.seen.Offset + len(line); a.seen.Offset == 0 || size > min(MaxSize, max(compactFrom, 2*a.compactSize)) {
		whole, err := a.compact()
		if err != nil {
			return false, err
		}
		if len(whole) > MaxSize {
			return false, &Lacking{fmt.Sprintf("room for more than %d MB in one account", MaxSize>>20)}
		}
		a.compactSize = len(whole)
		if a.seen.Offset == 0 || size > min(MaxSize, 2*len(whole)) {
			request = tool.JournalRequest{Write: whole, Rewrite: true}
		}
	}
	return a.exchange(ctx, request)
}

// compact returns a journal that has only the present objects.
func (a *Account) compact() ([]byte, error) {
	var all []*Object
	for _, name := range a.Types() {
		all = append(all, a.All(name)...)
	}
	line, err := json.Marshal(all)
	return append(line, '\n'), err
}

func (a *Account) exchange(ctx context.Context, request tool.JournalRequest) (written bool, err error) {
	request.Seen = a.seen
	reply, err := a.journal(ctx, request)
	if err != nil {
		return false, err
	}
	if !reply.Written && reply.End.Generation != a.seen.Generation {
		a.tables = map[string]*table{}
	}
	for line := range bytes.Lines(reply.Unseen) {
		var objects []*Object
		if err := json.Unmarshal(line, &objects); err != nil || slices.Contains(objects, nil) {
			return false, errors.New("the practice account's journal is damaged. To begin again, empty the folder that " + Variable + " names")
		}
		for _, object := range objects {
			a.apply(object)
		}
	}
	a.seen = reply.End
	return reply.Written, nil
}

func (a *Account) apply(object *Object) {
	t := a.tables[object.Type]
	if t == nil {
		t = &table{index: map[key]int{}}
		a.tables[object.Type] = t
	}
	k := key{object.Region, object.ID}
	switch i, found := t.index[k]; {
	case found && object.Deleted:
		t.objects[i] = nil
		delete(t.index, k)
	case found:
		t.objects[i] = object
	case !object.Deleted:
		t.index[k] = len(t.objects)
		t.objects = append(t.objects, object)
	}
}

// Put writes an object, as it will be when the transaction ends.
func (a *Account) Put(object *Object) {
	a.apply(object)
	a.written = append(a.written, object)
}

// Remove deletes an object.
func (a *Account) Remove(object *Object) {
	a.Put(&Object{Type: object.Type, Region: object.Region, ID: object.ID, Deleted: true})
}

// Get returns an object, or nil. To change it, Put a copy.
func (a *Account) Get(typeName, region, id string) *Object {
	if t := a.tables[typeName]; t != nil {
		if i, found := t.index[key{region, id}]; found {
			return t.objects[i]
		}
	}
	return nil
}

// All returns a type's objects in every region, oldest first.
func (a *Account) All(typeName string) []*Object {
	t := a.tables[typeName]
	if t == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.objects), func(object *Object) bool { return object == nil })
}

// Types lists the types that have been stored.
func (a *Account) Types() []string { return slices.Sorted(maps.Keys(a.tables)) }

func newGeneration() string { return rand.Text() }

// HowToGetOne tells the user of a command that has no account what to do.
func HowToGetOne(call tool.Call) message.Message {
	if call.Lab != nil {
		return message.New("cloud.none-in-lab")
	}
	return message.New("cloud.none-outside-lab")
}

// DefaultRegion is the region of a command that names none.
func DefaultRegion() string {
	return cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), facts.FirstRegion)
}
