package batch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/base/term"
)

// Merge reads files of results, of any number of labs, into one list. It refuses results that do not belong in one gradebook.
// What is only missing it returns as gaps, a sentence each, so that the rest can still be reported.
func Merge(paths []string) (results *Results, gaps []string, err error) {
	var all []entry
	for _, path := range paths {
		file, err := readFile(path)
		if err != nil {
			return nil, nil, err
		}
		if file.torn {
			gaps = append(gaps, path+" ends in the middle of a result. Finish it with labctl grade --resume.")
		}
		all = append(all, file.entries...)
	}
	if len(all) == 0 {
		return nil, nil, fmt.Errorf("There are no results in %s.", strings.Join(paths, ", "))
	}
	results = &Results{entries: all}
	var sorted []entry
	for _, lab := range results.Labs() {
		ofLab := slices.DeleteFunc(slices.Clone(all), func(e entry) bool { return e.outline.Lab != lab })
		if err := cmp.Or(mixed(ofLab), doubled(ofLab)); err != nil {
			return nil, nil, err
		}
		if len(paths) > 1 || slices.ContainsFunc(ofLab, isSharded) {
			slices.SortFunc(ofLab, func(a, b entry) int { return strings.Compare(a.outline.Submission, b.outline.Submission) })
		}
		for _, gap := range missing(ofLab) {
			if len(ofLab) < len(all) && ofLab[0].outline.Course == nil {
				gap = lab + ": " + gap
			}
			if !slices.Contains(gaps, gap) { // a course's shard is missing from each of its labs
				gaps = append(gaps, gap)
			}
		}
		sorted = append(sorted, ofLab...)
	}
	results.entries = sorted
	gaps = append(gaps, missingLabs(results)...)
	if gaps == nil {
		gaps = missingResults(results)
	}
	return results, gaps, nil
}

// missingLabs tells of a course that has results for only some of its labs, and would get a wrong total.
func missingLabs(results *Results) []string {
	labs := len(results.Labs())
	for _, e := range results.entries {
		if e.outline.Course != nil && labs < e.outline.Course.Of {
			return []string{fmt.Sprintf("There are results for %d of the %d labs of %s. Finish it with labctl grade --resume.", labs, e.outline.Course.Of, e.outline.Course.Name)}
		}
	}
	return nil
}

// missingResults tells of a run that was killed in a course's last lab. Those whom it did not reach would seem not to have handed in.
func missingResults(results *Results) []string {
	lacking := map[string]int{} // by submission
	for _, e := range results.entries {
		if place := e.outline.Course; place != nil {
			lacking[e.outline.Submission] = cmp.Or(lacking[e.outline.Submission], place.Of) - 1
		}
	}
	maps.DeleteFunc(lacking, func(_ string, labs int) bool { return labs <= 0 })
	if len(lacking) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Some labs have no result for %s. Finish it with labctl grade --resume.", term.Plural(len(lacking), "submission"))}
}

func isSharded(e entry) bool { return e.shard().Of > 0 }

// mixed refuses results of one lab that were not graded alike.
func mixed(all []entry) error {
	first := all[0]
	var split entry
	for _, e := range all {
		switch {
		case e.outline.LabDigest != first.outline.LabDigest:
			return fmt.Errorf("%q in %s and %q in %s were graded with different copies of the lab. Grade both with one; --resume regrades only what it must.",
				first.outline.Submission, first.path, e.outline.Submission, e.path)
		case !isSharded(e):
		case !isSharded(split):
			split = e
		case e.shard().Of != split.shard().Of:
			return fmt.Errorf("%s is shard %d/%d, and %s is shard %d/%d. Split the class the same way in every job.",
				split.path, split.shard().Index, split.shard().Of, e.path, e.shard().Index, e.shard().Of)
		case e.shard().ClassDigest != split.shard().ClassDigest:
			return fmt.Errorf("%s and %s are shards of different lists of submissions. Give every job the whole class.", split.path, e.path)
		}
	}
	return nil
}

func doubled(all []entry) error {
	seen := map[string]entry{}
	for _, e := range all {
		other, twice := seen[e.outline.Submission]
		switch {
		case twice && e.path == other.path && e.offset != other.offset:
			return fmt.Errorf("%s has two results for %q. If grading was cut short, finish it with labctl grade --resume. If not, take one out.", e.path, e.outline.Submission)
		case twice && isSharded(e) && e.shard() == other.shard():
			return fmt.Errorf("Shard %d/%d is doubled: %q is in %s, and again in %s. Give each shard once.", e.shard().Index, e.shard().Of, e.outline.Submission, other.path, e.path)
		case twice:
			return fmt.Errorf("A result is doubled: %q is in %s, and again in %s. Leave one out.", e.outline.Submission, other.path, e.path)
		}
		seen[e.outline.Submission] = e
	}
	for index, found := range shardCounts(all) {
		if class := all[slices.IndexFunc(all, isSharded)].shard(); index > 0 && found > share(class, index) {
			return fmt.Errorf("Shard %d/%d is doubled: it has %d results, of %d submissions. Give each shard once.", index, class.Of, found, share(class, index))
		}
	}
	return nil
}

// shardCounts returns how many results each shard has, by its index, or nil if there are no shards.
func shardCounts(all []entry) (counts []int) {
	for _, e := range all {
		if isSharded(e) {
			counts = append(counts, make([]int, max(e.shard().Of+1-len(counts), 0))...)
			counts[e.shard().Index]++
		}
	}
	return counts
}

func missing(all []entry) (gaps []string) {
	var class grader.Shard
	if i := slices.IndexFunc(all, isSharded); i >= 0 {
		class = all[i].shard()
	}
	counts := shardCounts(all)
	for index := 1; index <= class.Of; index++ {
		if found, due := counts[index], share(class, index); found == 0 && due > 0 {
			gaps = append(gaps, fmt.Sprintf("Shard %d/%d is missing, with %d of the %d submissions.", index, class.Of, due, class.ClassSize))
		} else if found < due {
			gaps = append(gaps, fmt.Sprintf("Shard %d/%d is missing %d of its %d results. Finish it with labctl grade --resume.", index, class.Of, due-found, due))
		}
	}
	return gaps
}
