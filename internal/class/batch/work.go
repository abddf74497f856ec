package batch

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/base/plaintext"
	"labctl/internal/class/submission"
	"labctl/internal/lab/answers"
	"labctl/internal/learn/workspace"
	"labctl/labs"
)

// maxCandidates bounds how many copies of the lab in one hand-in are read and compared, for each download that it came in.
const maxCandidates = 12

// work is the part of a hand-in that is graded.
type work struct {
	files  labs.Files
	place  *submission.Place
	marker marker
	// starter is as the id in the marker got it, or else the owner.
	starter   labs.Files
	untouched bool
	notes     []message.Message
	unused    []string // the learner's other uploads; with no work, what may have been meant as it
	// doubt is set if other versions lie within the folder that is graded.
	doubt message.Message
}

// noScore is why a hand-in is not replayed.
type noScore struct {
	withheld grader.Withheld
	reason   message.Message
}

func (e *noScore) Error() string           { return e.reason.String() }
func (e *noScore) Worded() message.Message { return e.reason }

// candidate is a place that may be the work.
type candidate struct {
	*submission.Place
	files, starter labs.Files
	changes        map[string]string // the texts that differ from the starter's, by path
	// pristine says that nothing at all was done: no file was changed, added or removed.
	pristine bool
	borrowed []string // the starter's files that stand in for those which were not uploaded
}

// findWork chooses what to grade in a hand-in. It never chooses between two versions that differ.
func (l *LabGrader) findWork(h *HandIn) (work, error) {
	found, err := h.Search(l.query)
	if err != nil {
		return work{}, err
	}
	defer found.Close()
	places, unreadable := l.ofThisLab(found)
	onTime := slices.DeleteFunc(slices.Clone(places), func(p *submission.Place) bool { return p.Upload.Late })
	// In a course, an upload for another assignment is no new attempt until it is known to have work in this lab.
	places = l.withoutPacks(h, latestAttempts(places, l.options.Course != nil))
	switch {
	case len(places) == 0:
		return work{unused: l.ofNoLab(h, found)}, l.whyNoWork(found, unreadable)
	case len(places) > maxCandidates*downloadsOf(places):
		return work{}, &noScore{grader.Ambiguous, l.differing(places)}
	}
	all, err := l.read(h, places)
	if err != nil {
		return work{}, err
	}
	candidates := inOrderOfUpload(withoutEarlierStates(withLooseFiles(latestBegun(slices.Clone(all)))))
	best := candidates[0]
	w := work{files: best.files, place: best.Place, marker: parseMarker(best.Marker), starter: best.starter, untouched: len(best.changes) == 0}
	if len(candidates) > 1 {
		places = places[:0]
		for _, c := range candidates {
			places = append(places, c.Place)
		}
		w.doubt = l.differing(places)
		if slices.ContainsFunc(places[1:], func(p *submission.Place) bool { return !p.IsIn(best.Place) }) {
			return work{}, &noScore{grader.Ambiguous, w.doubt}
		}
	}
	for _, u := range unreadable {
		refused := message.New("handin.unreadable").With("Name", u.Path).WithMessage("Reason", u.Refusal.Reason)
		if len(best.changes) == 0 || u.Upload.Number > best.Upload.Number { // the real work is likely in it
			return work{}, &noScore{grader.NoWork, refused}
		}
		w.notes = append(w.notes, refused)
	}
	// `labctl start` fills a course's folder with every week's starter, so those come along unasked.
	// One that was put there in another way, or uploaded for its own assignment, is an attempt.
	cameAlong := (best.Marker != nil || has(best.files, workspace.GuideName)) && best.Assigned != l.lab.Name
	if l.options.Course != nil && cameAlong && !slices.ContainsFunc(all, func(c *candidate) bool { return !c.pristine }) {
		return work{unused: l.ofNoLab(h, found), untouched: true}, &noScore{grader.NotHandedIn, message.New("handin.untouched").With("Lab", l.lab.Name)}
	}
	if best.borrowed != nil {
		w.notes = append(w.notes, message.New("handin.from-starter").WithMessage("Names", someOf(best.borrowed)))
	}
	switch {
	case best.Path == "." || path.Base(best.Path) == l.lab.Name:
	case best.Dir != "":
		w.notes = append(w.notes, message.New("handin.read-from-folder").With("Name", best.Path))
	case len(found.Seen) > 1 && best.Path != found.SeenIn || len(found.Places) > 1:
		w.notes = append(w.notes, message.New("handin.read-from").With("Name", best.Path))
	}
	if l.options.Course == nil {
		w.unused = h.Unused(best.Place)
	} else if best.Upload.Late && (best.Assigned != "" && best.Assigned != l.lab.Name || l.holdsSame(h, onTime, best)) {
		w.place.Upload.Late = false // a course's zip that was late for one assignment has other labs in it too
	}
	return w, nil
}

// holdsSame reports whether one of the places has the same work as a candidate.
func (l *LabGrader) holdsSame(h *HandIn, places []*submission.Place, c *candidate) bool {
	others, _ := l.read(h, places[:min(len(places), maxCandidates*downloadsOf(places))]) // what cannot be read is not the same
	return slices.ContainsFunc(others, func(other *candidate) bool { return maps.Equal(other.changes, c.changes) })
}

// ofThisLab drops what belongs to other labs, and folders that only share a name with one of the lab's.
func (l *LabGrader) ofThisLab(found *submission.Found) ([]*submission.Place, []submission.Unreadable) {
	named := slices.ContainsFunc(found.Places, func(p *submission.Place) bool { return p.Lab == l.lab.Name })
	assigned := slices.ContainsFunc(found.Places, func(p *submission.Place) bool { return p.Lab == l.lab.Name && p.Assigned == p.Lab })
	places := slices.DeleteFunc(slices.Clone(found.Places), func(p *submission.Place) bool {
		if l.options.Course != nil {
			// What was handed in for this lab counts, and not its copy in another week's zip.
			return p.Lab != l.lab.Name || assigned && p.Assigned != "" && p.Assigned != p.Lab
		}
		return l.startedAsAnother(p) || named && p.Lab != "" && p.Lab != l.lab.Name
	})
	all := slices.Clone(places)
	someHaveFiles := slices.ContainsFunc(all, func(p *submission.Place) bool { return p.Files > 0 })
	places = slices.DeleteFunc(places, func(p *submission.Place) bool {
		switch {
		case p.Files == 0 && someHaveFiles && (p.Marker == nil || p.Folders == 0):
			return true
		case !slices.Contains(all, p.Within):
			return false
		}
		// A module has a main.tf of its own, and is no copy of the lab.
		return 2*p.Held() < p.Within.Held() || l.query.Expects == nil
	})
	unreadable := slices.DeleteFunc(slices.Clone(found.Unreadable), func(u submission.Unreadable) bool {
		return u.Lab != l.lab.Name && (u.Lab != "" || l.options.Course != nil && len(places) > 0)
	})
	return places, unreadable
}

// startedAsAnother reports whether a place, or the folder that it is a part of, was surely started as another lab.
// The instructor's folder for a lab may have another name than the learners' copy, unless it is built in or of a course.
func (l *LabGrader) startedAsAnother(p *submission.Place) bool {
	for p.Marker == nil && p.Within != nil {
		p = p.Within
	}
	started := parseMarker(p.Marker)
	return p.Lab != l.lab.Name && (started.Course != "" || l.isBuiltin && slices.Contains(labs.BuiltinNames(), started.labName()))
}

// ofNoLab names the places in a course's hand-in that have this lab's files, and do not say which lab they are for.
// Those that were started as a lab which the course does not have are noted for the whole class.
func (l *LabGrader) ofNoLab(h *HandIn, found *submission.Found) (names []string) {
	for _, p := range found.Places {
		switch started := parseMarker(p.Marker).labName(); {
		case l.options.Course == nil || l.options.Course.Lab(p.Lab) != nil || p.Within != nil || p.Files == 0:
		case started == "":
			names = append(names, p.Name())
		default:
			l.class.noteUnlisted(started, h)
		}
	}
	return names
}

func (l *LabGrader) whyNoWork(found *submission.Found, unreadable []submission.Unreadable) error {
	holds := message.New("handin.empty")
	if l.options.Course != nil && found.InNamed != nil { // the rest is for other labs
		holds = message.New("handin.holds").WithMessage("Names", someOf(found.InNamed))
	} else if len(found.Seen) > 0 {
		holds = message.New("handin.holds").WithMessage("Names", someOf(found.Seen))
	}
	switch {
	case len(unreadable) == 1 && len(found.Seen) == 0 && l.options.Course == nil:
		return unreadable[0].Refusal
	case len(unreadable) > 0:
		return &noScore{grader.NoWork, message.New("handin.unreadable").With("Name", unreadable[0].Path).WithMessage("Reason", unreadable[0].Refusal.Reason)}
	case found.CutShort:
		return &noScore{grader.NoWork, message.New("handin.too-much")}
	case l.options.Course != nil && found.InNamed == nil:
		return &noScore{grader.NotHandedIn, message.Sentences(message.New("handin.not-handed-in").With("Lab", l.lab.Name), holds)}
	case len(found.Seen) == 0 && l.options.Course == nil:
		return labs.Refusal(holds)
	case found.HoldsLab && len(found.Places) == 0:
		return labs.Refusal(message.New("handin.lab-itself"))
	case len(found.Places) > 0 && l.options.Course == nil:
		return &noScore{grader.NoWork, message.New("handin.other-lab").With("Lab", l.lab.Name).With("Other", found.Places[0].Lab)}
	}
	return &noScore{grader.NoWork, message.Sentences(message.New("handin.no-work").With("Lab", l.lab.Name), holds)}
}

func (l *LabGrader) differing(places []*submission.Place) message.Message {
	var paths []string
	for _, p := range places {
		paths = append(paths, p.Path)
	}
	differ := message.New("handin.versions-differ").WithMessage("Names", someOf(paths))
	if len(l.class.All) == 1 && l.class.All[0].Upload.LMS == submission.NoLMS {
		return message.Sentences(differ, message.New("handin.maybe-a-class"))
	}
	return differ
}

func someOf(names []string) message.Message {
	const shown = 6
	items := message.Names(names[:min(len(names), shown)]...)
	if len(names) > shown {
		items = append(items, message.New("handin.more").Count(len(names)-shown))
	}
	return message.And(items...)
}

// read reads each place, and drops those within another that are a part of its work.
func (l *LabGrader) read(h *HandIn, places []*submission.Place) ([]*candidate, error) {
	var candidates []*candidate
	starters := map[string]givenStarter{} // by learner's id
	for _, p := range places {
		c := &candidate{Place: p}
		folder, err := p.Open()
		if err == nil {
			c.files, err = l.lab.ReadSubmission(folder)
		}
		if refusal := refusalOf(err); !refusal.IsZero() && len(places) > 1 {
			if p.Within != nil {
				continue
			}
			return nil, &noScore{grader.NoWork, message.New("handin.unreadable").With("Name", p.Name()).WithMessage("Reason", refusal)}
		} else if err != nil {
			return nil, err
		}
		started := parseMarker(p.Marker)
		id := cmp.Or(started.Learner, h.Owner)
		if _, known := starters[id]; !known {
			if starters[id], err = l.starterFor(id); err != nil {
				return nil, err
			}
		}
		c.starter = starters[id].files
		if p.Uploaded && p.Marker == nil {
			l.arrangeUploads(c)
		}
		digest := workspace.WorkDigest(l.lab, c.files)
		c.pristine = digest == started.Starter || digest == starters[id].digest
		c.changes = l.changes(c, places)
		outer := slices.IndexFunc(candidates, func(o *candidate) bool { return o.Place == p.Within })
		if outer >= 0 && !p.Beside && len(candidates[outer].changes) > 0 && p.Held() < max(p.Within.Held(), 2) {
			continue
		}
		candidates = append(candidates, c)
	}
	if len(candidates) == 0 {
		return nil, &noScore{grader.NoWork, message.New("handin.too-much")}
	}
	return candidates, nil
}

// refusalOf is the learner's fault behind an error, or empty if there is none.
func refusalOf(err error) message.Message {
	_, byArchive := errors.AsType[submission.Refusal](err)
	if _, byLab := errors.AsType[*labs.RefusedError](err); byArchive || byLab {
		return message.Of(err)
	}
	return message.Message{}
}

// changes holds the files that can decide a grade and are not the starter's. A report beside them is none.
func (l *LabGrader) changes(c *candidate, places []*submission.Place) map[string]string {
	changed := map[string]string{}
	for name, file := range c.files {
		top, _, _ := strings.Cut(name, "/")
		counts := l.query.Expects == nil && name != workspace.GuideName || l.query.Expects != nil && l.query.Expects(top) || submission.IsSource(name)
		inAnother := slices.ContainsFunc(places, func(p *submission.Place) bool {
			return p.IsIn(c.Place) && strings.HasPrefix(path.Join(c.Path, name), p.Path+"/")
		})
		// A blank sheet differs from language to language.
		isBlank := name == answers.FileName && len(answers.Parse(file.Data).Answered()) == 0
		if c.pristine || file.Dir || !counts || inAnother || isBlank {
			continue
		}
		given, inStarter := c.starter[name]
		if text := file.Link + plaintext.Decode(file.Data); !inStarter || text != given.Link+plaintext.Decode(given.Data) {
			changed[name] = text
		}
	}
	return changed
}

// givenStarter is the starter as one learner got it. It may be shared, and must not be changed.
type givenStarter struct {
	files  labs.Files
	digest string // its WorkDigest
}

func (l *LabGrader) starterFor(learner string) (givenStarter, error) {
	if len(l.lab.Parameters) == 0 {
		return givenStarter{l.starter, l.starterDigest}, nil
	}
	own, err := l.lab.For(learner)
	if err != nil {
		return givenStarter{}, err
	}
	files, err := own.Starter()
	return givenStarter{files, workspace.WorkDigest(l.lab, files)}, err
}

// rawFile reads one of the lab's own files, with its parameters not yet filled in.
func rawFile(lab *labs.Lab, name string) string {
	data, _ := fs.ReadFile(lab.FS, name)
	return plaintext.Decode(data)
}
