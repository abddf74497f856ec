package roster

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/charmap"

	"labctl/internal/base/plaintext"
)

type column int

const (
	submissionColumn column = iota
	loginColumn
	emailColumn
	numberColumn
	idColumn
	nameColumn
	firstNameColumn
	lastNameColumn
	sectionColumn
	// These are in Moodle's grading worksheet.
	participantColumn
	gradeColumn
	maximumColumn
	feedbackColumn
)

// headings holds each column's headings, as letters gives them: Canvas's, Moodle's and the usual ones.
var headings = [...][]string{
	submissionColumn: {"submission", "folder", "repository", "github", "githubusername", "githublogin"},
	loginColumn:      {"sisloginid", "login", "loginid", "username", "ユーザ名", "ユーザー名"},
	emailColumn:      {"email", "emailaddress", "mail", "メールアドレス"},
	numberColumn:     {"sisuserid", "sisid", "idnumber", "studentid", "studentnumber", "idナンバ", "学籍番号"},
	idColumn:         {"id", "canvasid", "userid"},
	nameColumn:       {"student", "name", "fullname", "studentname", "氏名", "名前", "フルネーム"},
	firstNameColumn:  {"firstname", "givenname", "名"},
	lastNameColumn:   {"lastname", "surname", "familyname", "姓"},
	sectionColumn:    {"section"},

	participantColumn: {"identifier"},
	gradeColumn:       {"grade", "評点"},
	maximumColumn:     {"maximumgrade", "最大評点"},
	feedbackColumn:    {"feedbackcomments", "フィードバックコメント"},
}

// titleRows is how far down the headings may be.
const titleRows = 20

// Read reads a roster as a spreadsheet saves it: in any usual encoding, with any usual separator, with
// a title above the headings and blank rows below.
func Read(path string) (*Roster, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("Cannot read the roster: %w", err)
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return nil, fmt.Errorf("%s is a spreadsheet's own file. Save it as CSV.", path)
	}
	text := strings.ReplaceAll(plaintext.DecodeAs(data, plaintext.Guess(data, charmap.Windows1252)), "\r", "\n")
	top := findHeader(text)
	if len(top.columns) == 0 {
		return nil, fmt.Errorf("%s has no row of headings. Head the columns with some of: Student, ID, SIS User ID, SIS Login ID, username, email, submission.", path)
	}
	roster := &Roster{path: path, header: top, index: map[key][]int{}}
	reader := newReader(text, top.separator)
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return roster, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		line, _ := reader.FieldPos(0)
		if line <= top.line || len(headerOf(row).columns) == len(top.columns) {
			continue
		}
		if slices.ContainsFunc(row[min(top.width, len(row)):], func(cell string) bool { return strings.TrimSpace(cell) != "" }) {
			return nil, fmt.Errorf("%s:%d: this row has more cells than there are headings. Put a cell that holds %q in double quotes.", path, line, top.separator)
		}
		if slices.ContainsFunc(row, top.holdsRows) {
			return nil, fmt.Errorf("%s:%d: a quote opens in this row and does not close in it. Close it, or take it out.", path, line)
		}
		roster.add(row, line)
	}
}

// header is the row of headings.
type header struct {
	separator   rune
	line, width int
	columns     map[column]int
	headings    []string
}

// findHeader takes the separator and the row that give the most known headings.
func findHeader(text string) (best header) {
	for _, separator := range ",;\t|" {
		reader := newReader(text, separator)
		for range titleRows {
			row, err := reader.Read()
			if err != nil {
				break
			}
			if h := headerOf(row); len(h.columns) > len(best.columns) {
				best, best.separator = h, separator
				best.line, _ = reader.FieldPos(0)
			}
		}
	}
	return best
}

func headerOf(row []string) header {
	h := header{width: len(row), headings: row, columns: map[column]int{}}
	for i, cell := range row {
		heading := letters(cell)
		for c, names := range headings {
			if _, taken := h.columns[column(c)]; !taken && slices.Contains(names, heading) {
				h.columns[column(c)] = i
			}
		}
	}
	// In Japanese, the worksheet heads its participant numbers with ID.
	_, hasParticipant := h.columns[participantColumn]
	if i, hasID := h.columns[idColumn]; hasID && !hasParticipant && h.has(maximumColumn) {
		h.columns[participantColumn] = i
		delete(h.columns, idColumn)
	}
	return h
}

func (h header) has(c column) bool {
	_, found := h.columns[c]
	return found
}

func (h header) cells(row []string) (cells [len(headings)]string) {
	for c, i := range h.columns {
		if i < len(row) {
			cells[c] = trimmed(row[i])
			// Both ="007" and '007 keep a spreadsheet from dropping the zeros.
			if inner, found := strings.CutPrefix(cells[c], `="`); found && strings.Index(inner, `"`) == len(inner)-1 {
				cells[c] = strings.TrimSuffix(inner, `"`)
			} else if c == numberColumn || c == idColumn {
				cells[c] = strings.TrimSuffix(strings.TrimPrefix(cells[c], "'"), ".0") // data frames save 12 as 12.0
			}
		}
	}
	return cells
}

// holdsRows reports whether a cell has swallowed the rows after it, as one does whose quote is left open.
func (h header) holdsRows(cell string) bool {
	_, rest, broken := strings.Cut(cell, "\n")
	return broken && strings.Count(rest, string(h.separator)) >= max(h.width-1, 1)
}

func trimmed(cell string) string {
	return strings.Join(strings.Fields(strings.Map(dropInvisible, cell)), " ")
}

func dropInvisible(r rune) rune {
	if r == '\ufeff' || r == '\u200b' || r == '\x1a' || r == 0 {
		return -1
	}
	return r
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	reader.TrimLeadingSpace = !unicode.IsSpace(separator)
	return reader
}
