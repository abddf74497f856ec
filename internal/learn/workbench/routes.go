package workbench

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// routes are private to the page, which comes from the same binary.
func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /{$}":          s.servePage,
		"GET /":             serveAsset,
		"PUT /api/language": reply(s.setLanguage),
		"GET /api/labs":     reply(s.catalogue),

		"POST /api/labs/{lab}":                      reply(s.start),
		"GET /api/labs/{lab}":                       inLab(s, (*bench).ping),
		"GET /api/labs/{lab}/file":                  inLab(s, (*bench).readFile),
		"PUT /api/labs/{lab}/file":                  inLab(s, (*bench).writeFile),
		"PATCH /api/labs/{lab}/file":                inLab(s, (*bench).renameFile),
		"DELETE /api/labs/{lab}/file":               inLab(s, (*bench).deleteFile),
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
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

func fail(w http.ResponseWriter, err error) {
	refused := &refusal{status: http.StatusBadRequest}
	errors.As(err, &refused)
	http.Error(w, err.Error(), refused.status)
}

func reply[T any](handle func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, 8*largestFile) // JSON takes up to six bytes for one
		value, err := handle(r)
		if err != nil {
			fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value)
	}
}

func inLab[T any](s *Server, handle func(*bench, *http.Request) (T, error)) http.HandlerFunc {
	return reply(func(r *http.Request) (value T, err error) {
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
			fail(w, err)
		} else {
			serve(b, w, r)
		}
	}
}

func body[T any](r *http.Request) (request T, err error) {
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return request, fmt.Errorf("The request could not be read: %w", err)
	}
	return request, nil
}
