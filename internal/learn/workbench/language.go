package workbench

import (
	"cmp"
	"net/http"

	"golang.org/x/text/language"

	"labctl/internal/base/message"
	"labctl/internal/learn/workspace"
)

// Language is the one that the pages and the terminals are in.
func (s *Server) Language() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lang
}

// followBrowser takes the language of the first browser that asks for a page, unless one has been chosen.
func (s *Server) followBrowser(r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted, _, _ := language.ParseAcceptLanguage(r.Header.Get("Accept-Language"))
	for _, tag := range wanted {
		if base, _ := tag.Base(); !s.chosen && (base.String() == message.English || base.String() == message.Japanese) {
			_ = s.translate(base.String()) // a folder that does not open says so when it is asked for
		}
	}
}

// setLanguage is the learner's choice. It is remembered for the next server, and in each folder for the command line.
func (s *Server) setLanguage(r *http.Request) (none, error) {
	request, err := body[struct{ Lang string }](r)
	if err != nil {
		return none{}, err
	}
	lang, err := workspace.ParseLang(request.Lang)
	if err != nil {
		return none{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	workspace.PreferLang(lang)
	for _, dir := range s.started() {
		_, _ = workspace.SetLang(dir, lang) // the catalogue tells of a folder that does not open
	}
	return none{}, s.translate(lang)
}

// translate puts every open lab into a language. The caller holds the lock.
func (s *Server) translate(lang string) (err error) {
	s.lang, s.chosen = lang, true
	for _, b := range s.benches {
		err = cmp.Or(err, b.translate(lang))
	}
	return err
}
