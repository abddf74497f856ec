package workbench

import (
	"encoding/json"
	"errors"
	"net/http"

	"labctl/internal/base/message"
	"labctl/internal/learn/workspace"
)

// routes are private to the page, which comes from the same binary.
func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /{$}":           s.servePage,
		"GET /":              serveAsset,
		"PUT /api/language":  reply(s, s.setLanguage),
		"GET /api/words":     reply(s, words),
		"GET /api/manual":    reply(s, ansibleManual),
		"GET /api/obstacles": reply(s, s.obstacles),
		"POST /api/zip":      reply(s, s.pack),
		"GET /api/labs":      reply(s, s.catalogue),

		"POST /api/labs/{lab}":                      reply(s, s.start),
		"POST /api/labs/{lab}/zip":                  reply(s, s.pack),
		"GET /api/labs/{lab}":                       inLab(s, (*bench).ping),
		"GET /api/labs/{lab}/file":                  inLab(s, (*bench).readFile),
		"PUT /api/labs/{lab}/file":                  inLab(s, (*bench).writeFile),
		"PATCH /api/labs/{lab}/file":                inLab(s, (*bench).renameFile),
		"DELETE /api/labs/{lab}/file":               inLab(s, (*bench).deleteFile),
		"POST /api/labs/{lab}/folder":               inLab(s, (*bench).makeFolder),
		"DELETE /api/labs/{lab}/folder":             inLab(s, (*bench).deleteFolder),
		"POST /api/labs/{lab}/diff":                 inLab(s, (*bench).diff),
		"GET /api/labs/{lab}/versions":              inLab(s, (*bench).versions),
		"POST /api/labs/{lab}/versions":             inLab(s, (*bench).keepVersion),
		"GET /api/labs/{lab}/version":               inLab(s, (*bench).readVersion),
		"POST /api/labs/{lab}/version":              inLab(s, (*bench).restoreVersion),
		"GET /api/labs/{lab}/drafts":                inLab(s, (*bench).drafts),
		"PATCH /api/labs/{lab}/drafts":              inLab(s, (*bench).storeDrafts),
		"PUT /api/labs/{lab}/answers/{question}":    inLab(s, (*bench).answer),
		"POST /api/labs/{lab}/steps/{step}/hint":    inLab(s, (*bench).hint),
		"GET /api/labs/{lab}/steps/{step}/solution": inLab(s, (*bench).solution),
		"POST /api/labs/{lab}/steps/{step}/nodes":   inLab(s, (*bench).moveNodes),

		"GET /api/labs/{lab}/events":           s.socket((*bench).serveEvents),
		"GET /api/labs/{lab}/terminals/{node}": s.socket((*bench).serveTerminal),
	} {
		mux.HandleFunc(pattern, handler)
	}
	return mux
}

// none is the reply of a request that has nothing to say.
type none struct{}

// refusal is an error with its own status. Any other is the request's fault.
type refusal struct {
	status int
	message.Message
}

func (r *refusal) Worded() message.Message { return r.Message }

func refuse(status int, why message.Message) error { return &refusal{status, why} }

func (s *Server) fail(w http.ResponseWriter, err error) {
	refused := &refusal{status: http.StatusBadRequest}
	if errors.Is(err, workspace.ErrExists) {
		refused.status = http.StatusConflict
	}
	errors.As(err, &refused)
	http.Error(w, message.Of(err).In(s.Language()), refused.status)
}

func reply[T any](s *Server, handle func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, 8*largestFile) // JSON takes up to six bytes for one
		value, err := handle(r)
		if err != nil {
			s.fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value)
	}
}

// words gives the page its texts, by language.
func words(*http.Request) (map[string]map[string]string, error) {
	return map[string]map[string]string{
		message.English:  message.Area("page", message.English),
		message.Japanese: message.Area("page", message.Japanese),
	}, nil
}

func inLab[T any](s *Server, handle func(*bench, *http.Request) (T, error)) http.HandlerFunc {
	return reply(s, func(r *http.Request) (value T, err error) {
		b, err := s.bench(r)
		if err != nil {
			return value, err
		}
		return handle(b, r)
	})
}

func (s *Server) socket(serve func(*bench, http.ResponseWriter, *http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if b, err := s.bench(r); err != nil {
			s.fail(w, err)
		} else {
			serve(b, w, r)
		}
	}
}

func body[T any](r *http.Request) (request T, err error) {
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return request, message.New("workbench.bad-request").With("Cause", err.Error())
	}
	return request, nil
}
