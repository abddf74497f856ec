package tools

import (
	"context"

	"labctl/internal/protocol/tool"
	"labctl/internal/protocol/wire"
)

// journal is the lab's practice account, or nil if it has none.
func (l *lab) journal() tool.Journal {
	if !l.briefing.Cloud {
		return nil
	}
	return func(ctx context.Context, request tool.JournalRequest) (tool.JournalReply, error) {
		// A write that has been sent may be kept, so even an interrupted command waits to hear of it.
		answer, err := l.exchange(context.WithoutCancel(ctx), wire.WorkCall{Cloud: &wire.CloudCall{Journal: request}})
		if err != nil {
			return tool.JournalReply{}, err
		}
		return answer.Cloud.Journal, nil
	}
}

// instanceAt finds the node that the instance with an address has taken.
func (l *lab) instanceAt(address string) (tool.Node, bool) {
	if !l.briefing.Cloud || address == "" {
		return tool.Node{}, false
	}
	answer, err := l.exchange(context.Background(), wire.WorkCall{Cloud: &wire.CloudCall{Address: address}})
	if err != nil || answer.Cloud.Node == "" {
		return tool.Node{}, false
	}
	return l.named(answer.Cloud.Node), true
}

func (l *lab) named(name string) tool.Node {
	for _, node := range l.briefing.Nodes {
		if node.Name == name {
			return node
		}
	}
	return tool.Node{}
}
