package check

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"labctl/internal/base/message"
	"labctl/internal/protocol/wire"
)

// place names a path, a command or an account, with its node unless that is control.
func place(node, name string) message.Message {
	if node == wire.Control {
		return message.New("check-title.name").With("Name", name)
	}
	return message.New("check-title.name-on-node").With("Name", name).With("Node", node)
}

// period names the time from the end of an earlier step, or else that of the check's own.
func period(since string) message.Message {
	if since == "" {
		return message.New("check-text.during-step")
	}
	return message.New("check-text.since-step").With("Step", since)
}

// excerpt shows what a text is.
func excerpt(text string) message.Message {
	if text == "" {
		return message.New("check-text.empty")
	}
	return quotation(text)
}

func quotation(text string) message.Message {
	return message.New("check-text.quotation").With("Text", quote(text))
}

// quote shows a text with its invisible characters made visible, and its middle left out if it is long.
func quote(text string) string {
	const most = 240
	if len(text) <= most {
		return strconv.Quote(text)
	}
	head, tail := most/2, len(text)-most/2
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return strconv.Quote(text[:head]) + " … " + strconv.Quote(text[tail:])
}

// brief cuts a value in JSON short.
func brief(text string, most int) string {
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}

// someOf gives the first few of some sentences, and counts the rest.
func someOf(sentences []message.Message) message.Message {
	const most = 3
	if len(sentences) <= most {
		return message.Sentences(sentences...)
	}
	return message.Sentences(append(sentences[:most:most], message.New("check-text.more-cases").Count(len(sentences)-most))...)
}

// names lists the first few names, and counts the rest.
func names(all []string) message.Message {
	const most = 8
	if len(all) <= most {
		return message.Verbatim(strings.Join(all, ", "))
	}
	return message.New("check-text.more-names").With("Names", strings.Join(all[:most], ", ")).Count(len(all) - most)
}
