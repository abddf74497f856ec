package message

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"

	"labctl/internal/base/message/catalogue"
)

// The languages of the catalogue.
const (
	English  = "en"
	Japanese = "ja"
)

// entry is one message in a file of the catalogue.
type entry struct {
	English    string `toml:"en"`
	EnglishOne string `toml:"en_one"` // where Count is 1
	Japanese   string `toml:"ja"`
}

// loaded holds the files that have been needed so far. Most starts of the binary need none.
var loaded struct {
	sync.Mutex
	bundle *i18n.Bundle
	areas  map[string]map[string]entry
}

func readArea(area string) (map[string]entry, error) {
	var entries map[string]entry
	meta, err := toml.DecodeFS(catalogue.Files, area+".toml", &entries)
	if err == nil && len(meta.Undecoded()) > 0 {
		err = fmt.Errorf("unknown keys %v", meta.Undecoded())
	}
	return entries, err
}

// load returns an area's entries. The caller holds the lock.
func load(area string) map[string]entry {
	if loaded.bundle == nil {
		loaded.bundle, loaded.areas = i18n.NewBundle(language.English), map[string]map[string]entry{}
	}
	if entries, done := loaded.areas[area]; done {
		return entries
	}
	entries, err := readArea(area)
	if err != nil { // an id from a later release; the tests read every file
		return nil
	}
	for name, e := range entries {
		english := i18n.Message{ID: area + "." + name, LeftDelim: "«", RightDelim: "»", One: e.EnglishOne, Other: e.English}
		japanese := english
		japanese.One, japanese.Other = "", e.Japanese
		loaded.bundle.MustAddMessages(language.English, &english)
		loaded.bundle.MustAddMessages(language.Japanese, &japanese)
	}
	loaded.areas[area] = entries
	return entries
}

// word fills in one message. One that is not in the catalogue shows its id and values.
func word(id, lang string, values map[string]string) string {
	area, name, _ := strings.Cut(id, ".")
	loaded.Lock()
	defer loaded.Unlock()
	config := &i18n.LocalizeConfig{MessageID: id, TemplateData: values}
	hasSingular := load(area)[name].EnglishOne != ""
	if count, err := strconv.Atoi(values[countName]); err == nil && hasSingular {
		config.PluralCount = count
	}
	text, err := i18n.NewLocalizer(loaded.bundle, lang).Localize(config)
	if err != nil {
		return fmt.Sprint(id, " ", values)
	}
	return text
}

// Known reports whether this release can word the message, which one read from a file may not be.
func (m Message) Known() bool {
	for _, value := range m.Values {
		if !value.Known() {
			return false
		}
	}
	for _, item := range m.Items {
		if !item.Known() {
			return false
		}
	}
	if m.ID == "" {
		return true
	}
	area, name, _ := strings.Cut(m.ID, ".")
	loaded.Lock()
	defer loaded.Unlock()
	_, found := load(area)[name]
	return found
}

// Area returns the texts of one file by name, with their «.Values» unfilled, for a page to fill in.
// A singular form is under its message's name with "_one" added.
func Area(area, lang string) map[string]string {
	loaded.Lock()
	defer loaded.Unlock()
	texts := map[string]string{}
	for name, e := range load(area) {
		if lang == Japanese {
			texts[name] = e.Japanese
			continue
		}
		texts[name] = e.English
		if e.EnglishOne != "" {
			texts[name+"_one"] = e.EnglishOne
		}
	}
	return texts
}
