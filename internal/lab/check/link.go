package check

import (
	"context"
	"path"
	"strings"

	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

// maxLinks is how many links Linux follows in one path.
const maxLinks = 40

// leadsTo reports whether a link ends at the same place as one with the wanted target would.
func (s *Scene) leadsTo(ctx context.Context, node, link, wanted string) (bool, error) {
	if !path.IsAbs(wanted) {
		wanted = path.Dir(link) + "/" + wanted
	}
	got, err := s.realPath(ctx, node, link)
	if err != nil {
		return false, err
	}
	wanted, err = s.realPath(ctx, node, wanted)
	return got != "" && got == wanted, err
}

// realPath follows every link in an absolute path. Only its last part may be missing.
// It gives "" for a path that leads nowhere.
func (s *Scene) realPath(ctx context.Context, node, name string) (string, error) {
	reached, parts := "/", strings.Split(name, "/")
	for links := 0; len(parts) > 0; {
		next := path.Join(reached, parts[0])
		parts = parts[1:]
		found, err := remote.Ask(ctx, s.Nodes.Node(node), wire.Stat, wire.Lookup{Path: next})
		switch {
		case err != nil:
			return "", err
		case found.Kind == wire.Link && links < maxLinks:
			links++
			parts = append(strings.Split(found.Target, "/"), parts...)
			if path.IsAbs(found.Target) {
				reached = "/"
			}
		case found.Kind == wire.Link, found.Kind != wire.Directory && len(parts) > 0:
			return "", nil
		default:
			reached = next
		}
	}
	return reached, nil
}
