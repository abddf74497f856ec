package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/base/message"
)

// LocaleLang is the language of the user's locale, such as "ja", or "" if it names none.
func LocaleLang() string {
	lang, _ := ParseLang(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")))
	return lang
}

// ParseLang reads a language as people and locales write it: ja, JA, ja-JP or ja_JP.UTF-8.
func ParseLang(text string) (string, error) {
	lang := strings.ToLower(text)
	if end := strings.IndexAny(lang, "_-.@"); end >= 0 {
		lang = lang[:end]
	}
	if len(lang) != 2 || strings.Trim(lang, "abcdefghijklmnopqrstuvwxyz") != "" {
		return "", message.New("folder.not-a-language").With("Text", text)
	}
	return lang, nil
}

// ChosenLang is the language that the folder remembers, or "" if none was ever asked for.
func (f *Folder) ChosenLang() string {
	var m marker
	_ = Load(f, markerName, &m)
	return m.Lang
}

// LangAt is the language that the started lab or course at or above dir remembers, or "".
func LangAt(dir string) string {
	for at, err := filepath.Abs(dir); err == nil && at != filepath.Dir(at); at = filepath.Dir(at) {
		if IsStarted(at) {
			return (&Folder{Dir: at}).ChosenLang()
		}
	}
	if course, err := OpenCourse(dir); err == nil {
		return course.ChosenLang()
	}
	return ""
}

// SetLang makes a started folder remember a language, and returns the folder in it. The guide is
// rewritten too, unless the learner has written in theirs.
func SetLang(dir, lang string) (*Folder, error) {
	defer lockChanges(dir)()
	var old marker
	if err := load(dir, markerName, &old); err != nil {
		return nil, err
	}
	m := old
	m.Lang = lang
	f, err := open(dir, m, "")
	if err != nil || old.Lang == lang {
		return f, err
	}
	if guide, err := f.guideText(); err == nil && f.hasUntouchedGuide(old) {
		if err := f.write(GuideName, []byte(guide)); err != nil {
			return nil, err
		}
	}
	return f, Store(f, markerName, m)
}

// PreferredLang is the language that the user last chose in the workbench, or "".
func PreferredLang() string {
	at, _ := userFile("language")
	data, _ := os.ReadFile(at)
	lang, _ := ParseLang(strings.TrimSpace(string(data)))
	return lang
}

// PreferLang remembers a language for PreferredLang. It is a convenience, so failing to is no error.
func PreferLang(lang string) { writeUserFile([]byte(lang+"\n"), "language") }
