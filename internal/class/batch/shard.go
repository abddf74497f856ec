package batch

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"labctl/grader"
	"labctl/internal/class/submission"
)

const maxShards = 10_000

// Split returns the submissions that fall to a shard, given as "I/N", and the mark for their results.
func Split(paths []string, shard string) ([]string, *grader.Shard, error) {
	before, after, _ := strings.Cut(shard, "/")
	index, _ := strconv.Atoi(before)
	of, _ := strconv.Atoi(after)
	if index < 1 || index > of || of > maxShards {
		return nil, nil, fmt.Errorf("--shard takes I/N, where I goes from 1 to N, as in 2/4. It cannot be %q.", shard)
	}
	var mine []string
	names := sha256.New()
	// Sorted here, since shells sort by locale. Folders may differ between machines; the names in them do not.
	for i, path := range slices.Sorted(slices.Values(paths)) {
		fmt.Fprintf(names, "%q", submission.Name(path))
		if i%of == index-1 {
			mine = append(mine, path)
		}
	}
	return mine, &grader.Shard{Index: index, Of: of, ClassSize: len(paths), ClassDigest: fmt.Sprintf("%.8x", names.Sum(nil))}, nil
}

// share is the number of submissions that Split gives a shard of that class.
func share(class grader.Shard, index int) int {
	return (class.ClassSize + class.Of - index) / class.Of
}
