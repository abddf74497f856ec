package modules

import "labctl/internal/engine/ansible/jinja"

// Diff is one before and after, for a callback to show.
type Diff struct {
	// The headers follow "--- before: " and "+++ after: ". When one is empty the colon goes too.
	BeforeHeader, AfterHeader string
	// Before and After are texts to compare. Attributes come as indented JSON.
	Before, After string
	// Text is printed as it is: the reason why there is no comparison, or a diff that the module made.
	// It ends in a newline.
	Text string
}

func diffsOf(value jinja.Value) []Diff {

	var diffs []Diff
	for _, item := range jinja.AsList(value) {
		entry, _ := item.(*jinja.Dict)
		diff := Diff{
			BeforeHeader: diffSide(entry.Value("before_header")), AfterHeader: diffSide(entry.Value("after_header")),
			Text: omissions(entry),
		}
		if entry.Has("before") && entry.Has("after") {
			diff.Before, diff.After = diffSide(entry.Value("before")), diffSide(entry.Value("after"))
		}
		if prepared := diffSide(entry.Value("prepared")); prepared != "" {
			diff.Text += prepared + "\n"
		}
		if diff.Before != diff.After || diff.Text != "" {
			diffs = append(diffs, diff)
		}
	}
	return diffs
}

func diffSide(value jinja.Value) string {
	switch value := value.(type) {
	case nil:
		return ""
	case *jinja.Dict:
		return jinja.ToJSON(value, jinja.JSONOptions{Indent: "    ", SortKeys: true}) + "\n"
	}
	return jinja.Str(value)
}

func omissions(entry *jinja.Dict) (text string) {
	for _, side := range [][2]string{{"dst", "destination"}, {"src", "source"}} {
		if entry.Has(side[0] + "_binary") {
			text += "diff skipped: " + side[1] + " file appears to be binary\n"
		}
		if limit, ok := entry.Lookup(side[0] + "_larger"); ok {
			text += "diff skipped: " + side[1] + " file size is greater than " + jinja.Str(limit) + "\n"
		}
	}
	return text
}
