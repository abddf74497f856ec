package batch

import (
	"cmp"
	"context"

	"labctl/labs"
)

// RunLabs grades the class in one lab after another, so that only one lab's nodes exist at a time.
// A lab whose nodes cannot be started gets errors for results, and unavailable is the first such cause.
func (c Class) RunLabs(ctx context.Context, all []*labs.Lab, class *HandIns, options Options) (whole Outcome, unavailable, err error) {
	whole = Outcome{Results: &Results{}, Dropped: len(c.Journal.earlier)}
	c.Owners = map[string]string{}
	for _, h := range class.All {
		c.Owners[h.Path] = h.Owner
	}
	for _, lab := range all {
		labGrader, err := NewLabGrader(ctx, lab, class, options)
		if err != nil {
			return whole, unavailable, err
		}
		c.Grader, unavailable = labGrader, cmp.Or(unavailable, labGrader.Unavailable)
		if options.Course != nil {
			c.Lab = lab.Name
		}
		outcome, err := c.Run(ctx)
		_ = labGrader.Close() // the grades stand, and the nodes end with labctl
		if err != nil {
			return whole, unavailable, err
		}
		whole.entries = append(whole.entries, outcome.entries...)
		whole.Reused += outcome.Reused
		whole.Dropped -= len(c.Journal.earlier) - outcome.Dropped
	}
	return whole, unavailable, nil
}
