package filters

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"labctl/internal/engine/ansible/jinja"
)

func strftime(c *call) (value, error) {
	t := time.Now()
	if given := c.Arg("second"); given != nil {
		seconds, ok := asFloat(given)
		if !ok || !(math.Abs(seconds) < 1e12) {
			return nil, fmt.Errorf("Invalid value for epoch value (%s)", jinja.Str(given))
		}
		t = time.UnixMicro(int64(math.Round(seconds * 1e6)))
	}
	if c.Bool("utc", false) {
		t = t.In(time.FixedZone("GMT", 0))
	}
	return jinja.Time{Time: t, Zoned: true}.Strftime(c.AsString(c.Subject)), nil
}

func toDatetime(c *call) (value, error) {
	text, layout := c.AsString(c.Subject), c.String("format", "%Y-%m-%d %H:%M:%S")
	// A space in the format stands for any run of them, as in "Mar  5".
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	t, err := timefmt.Parse(squeeze(text), squeeze(layout))
	if err != nil || rolledOver(t, text, layout) {
		return nil, fmt.Errorf("time data '%s' does not match format '%s'", text, layout)
	}
	return jinja.Time{Time: t, Zoned: strings.Contains(layout, "%z")}, nil
}

// rolledOver reports whether a day such as February 30 was read as one early in the next month.
func rolledOver(t time.Time, text, layout string) bool {
	if t.Day() > 3 || !strings.Contains(layout, "%d") {
		return false
	}
	lastMonth := t.AddDate(0, 0, -t.Day())
	written := strings.Replace(layout, "%d", strconv.Itoa(lastMonth.Day()+t.Day()), 1)
	return timefmt.Format(lastMonth, written) == text
}
