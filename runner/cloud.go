package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/model"
	"labctl/internal/engine/cloud/provider"
	"labctl/internal/protocol/tool"
	"labctl/internal/protocol/wire"
)

// cloud is a session's practice account. It is kept here, outside every node, and engines reach it over their own channel.
type cloud struct {
	journal tool.Journal

	mu        sync.Mutex
	account   *account.Account    // the runner's own view
	addresses map[string][]string // by node: those of the running instance that has taken it
}

// openCloud gives the session an empty account, if its lab has a cloud.
func (s *Session) openCloud(ctx context.Context) error {
	if s.lab.Cloud == "" {
		return nil
	}
	journal := account.Memory()
	s.cloud = &cloud{journal: journal, account: account.New(journal)}
	return model.SetAside(ctx, s.cloud.account, s.instanceNodes())
}

func (s *Session) instanceNodes() []string {
	return slices.DeleteFunc(s.Names(), func(name string) bool { return !s.lab.Nodes[name].Instance })
}

// Cloud returns the session's practice account, or nil if its lab has none.
func (s *Session) Cloud() Cloud {
	if s.cloud == nil {
		return nil
	}
	return s.cloud
}

func (c *cloud) Objects(ctx context.Context, typeName string) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return provider.Inventory(ctx, c.account, typeName)
}

func (c *cloud) Refresh(ctx context.Context, typeName string, recorded []byte) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return provider.Refresh(ctx, c.account, typeName, recorded)
}

func (c *cloud) File(ctx context.Context, url string) (body []byte, found bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err = c.account.Transact(ctx, func() error {
		if o := c.account.Get(model.S3Object, "", strings.TrimPrefix(url, "s3://")); o != nil {
			body, found = o.Body, true
		}
		return nil
	})
	return body, found, err
}

// askCloud answers an engine's call that is for the account, and not for a node.
func (s *Session) askCloud(ctx context.Context, call wire.CloudCall) (*wire.CloudReturn, error) {
	if s.cloud == nil {
		return nil, fmt.Errorf("the lab %s has no cloud", s.lab.Name)
	}
	if call.Address != "" {
		return &wire.CloudReturn{Node: s.cloud.nodeAt(call.Address)}, nil
	}
	reply, err := s.cloud.journal(ctx, call.Journal)
	if err == nil && reply.Written && len(s.instanceNodes()) > 0 {
		err = s.followInstances(ctx)
	}
	return &wire.CloudReturn{Journal: reply}, err
}

// nodeAt names the node that an instance's address leads to, or is empty.
func (c *cloud) nodeAt(address string) string {
	if c == nil {
		return ""
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for node, addresses := range c.addresses {
		if slices.Contains(addresses, address) {
			return node
		}
	}
	return ""
}

// followInstances makes each instance's addresses lead to its node, before the command that made it goes on.
func (s *Session) followInstances(ctx context.Context) error {
	s.cloud.mu.Lock()
	defer s.cloud.mu.Unlock()
	addresses, err := model.NodeAddresses(ctx, s.cloud.account)
	if err != nil || maps.EqualFunc(addresses, s.cloud.addresses, slices.Equal) {
		return err
	}
	s.cloud.addresses = addresses
	if !s.lab.HasServers() {
		return nil
	}
	nodes := slices.Clone(s.briefing.Nodes)
	for i, node := range nodes {
		if node.Instance {
			nodes[i].Aliases = addresses[node.Name]
		}
	}
	return s.nodes[wire.Control].Put(ctx, wire.Upload{Dir: "/", Owner: "root", Files: routeFiles(nodes)})
}
