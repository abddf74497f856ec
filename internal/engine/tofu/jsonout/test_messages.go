package jsonout

import "fmt"

// Test sends a message of the test command, with its document under the message's own kind.
func (s Stream) Test(kind, message string, document any) {
	s.log("info", kind, message, Field{kind, document})
}

// TestProgress tells how far the current file or run has come. Only Terraform names the progress.
func (s Stream) TestProgress(word, progress, status string) {
	document := Object{{"path", s.TestFile}, {"run", nonEmpty(s.TestRun)}, {"progress", when(s.Style.Terraform, progress)},
		{"elapsed", when(progress == "starting" && s.TestRun != "", 0)}, {"status", when(progress == "complete", status)}}
	if s.TestRun == "" {
		s.Test("test_file", s.TestFile+"... "+word, document)
	} else {
		s.Test("test_run", fmt.Sprintf("  %q... %s", s.TestRun, word), document)
	}
}

// TestSummary ends the stream of the test command.
func (s Stream) TestSummary(message, status string, passed, failed, errored, skipped int) {
	s.TestFile, s.TestRun = "", ""
	s.Test("test_summary", message, Object{{"status", status}, {"passed", passed}, {"failed", failed}, {"errored", errored}, {"skipped", skipped}})
}
