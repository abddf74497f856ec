package batch

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"labctl/internal/class/submission"
)

// versionSuffix matches what Canvas, a browser or a learner adds to a name that is used again.
var versionSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)([\s_.-]*(\(\d+\)|v?\d+|final|fixed|new))+$`)
})

// latestAttempts drops an upload to Canvas if a later one repeats it: by its name, or by being late.
// Two archives with unlike names may be of one attempt, which only their content can tell.
func latestAttempts(places []*submission.Place, byDownload bool) []*submission.Place {
	stem := func(p *submission.Place) string {
		return strings.ToLower(versionSuffix().ReplaceAllString(submission.Stem(p.Upload.Original), ""))
	}
	return slices.DeleteFunc(slices.Clone(places), func(p *submission.Place) bool {
		return slices.ContainsFunc(places, func(later *submission.Place) bool {
			return p.Upload.Number > 0 && later.Upload.Number > p.Upload.Number && !p.Loose && !later.Loose &&
				(!byDownload || later.Download == p.Download) &&
				(stem(later) == stem(p) || later.Upload.Late && !p.Upload.Late)
		})
	})
}

// withoutPacks drops the zips that `labctl pack` has left beside a folder with work in it: they are its earlier states.
func (l *LabGrader) withoutPacks(h *HandIn, places []*submission.Place) []*submission.Place {
	kept := slices.Clone(places)
	for _, folder := range places {
		started := parseMarker(folder.Marker)
		isItsPack := func(p *submission.Place) bool {
			packed, archive := parseMarker(p.Marker), path.Dir(p.Path)
			return packed.Starter == "" && packed.Lab == started.labName() && packed.Learner == started.Learner &&
				p.Upload == folder.Upload && submission.IsArchive(archive) && path.Dir(archive) == path.Dir(folder.Path)
		}
		if started.Starter == "" || !slices.ContainsFunc(places, isItsPack) {
			continue
		}
		if own, err := l.read(h, []*submission.Place{folder}); err == nil && len(own[0].changes) > 0 {
			kept = slices.DeleteFunc(kept, isItsPack)
		}
	}
	return kept
}

// latestBegun chooses among a lab's copies in the zips of several weeks. The latest counts, unless it is only the starter.
func latestBegun(candidates []*candidate) []*candidate {
	var begun []*submission.Place
	for _, c := range candidates {
		if len(c.changes) > 0 {
			begun = append(begun, c.Place)
		}
	}
	if downloadsOf(begun) < 2 {
		return candidates
	}
	latest := latestAttempts(begun, false)
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return !slices.Contains(latest, c.Place) })
}

// downloadsOf counts the downloads that the places came in. Those of none count as one.
func downloadsOf(places []*submission.Place) int {
	downloads := map[string]bool{}
	for _, p := range places {
		downloads[p.Download] = true
	}
	return len(downloads)
}

// withLooseFiles lays files that were uploaded one by one over the one archive that came with them,
// unless both change the same file.
func withLooseFiles(candidates []*candidate) []*candidate {
	if len(candidates) != 2 || !candidates[0].Loose || candidates[1].Loose {
		return candidates
	}
	loose, packed := candidates[0], candidates[1]
	for name, text := range loose.changes {
		if other, changed := packed.changes[name]; changed && other != text {
			return candidates
		}
	}
	packed.absorb(loose)
	return candidates[1:]
}

// absorb lays another candidate's changes over this one.
func (c *candidate) absorb(other *candidate) {
	for name, text := range other.changes {
		c.files[name], c.changes[name] = other.files[name], text
	}
	c.Absorb(other.Place)
}

// inOrderOfUpload makes one candidate of uploads that Canvas has numbered. An archive that changes a file
// again is a later attempt; anything else is a further part.
func inOrderOfUpload(candidates []*candidate) []*candidate {
	sorted := slices.SortedFunc(slices.Values(candidates), func(a, b *candidate) int { return cmp.Compare(a.Upload.Number, b.Upload.Number) })
	for i, c := range sorted {
		if c.Upload.Number == 0 || i > 0 && c.Upload.Number == sorted[i-1].Upload.Number {
			return candidates
		}
	}
	whole := sorted[0]
	for _, next := range sorted[1:] {
		again := slices.ContainsFunc(slices.Collect(maps.Keys(next.changes)), func(name string) bool {
			_, changed := whole.changes[name]
			return changed
		})
		switch {
		case again && !next.Loose:
			whole = next
		case whole.Loose:
			next.absorb(whole)
			whole = next
		default:
			whole.absorb(next)
		}
	}
	return []*candidate{whole}
}

// withoutEarlierStates drops a candidate all of whose changes another has too: an untouched starter, or a second copy.
func withoutEarlierStates(candidates []*candidate) []*candidate {
	var kept []*candidate
	for i, c := range candidates {
		covered := false
		for k, other := range candidates {
			both := maps.Clone(other.changes)
			maps.Copy(both, c.changes)
			covered = covered || maps.Equal(both, other.changes) && (len(other.changes) > len(c.changes) || k < i)
		}
		if !covered {
			kept = append(kept, c)
		}
	}
	return kept
}
