package answers

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// Mark is what a teacher would make of an answer.
type Mark int

// The marks. Those that want something say that the form is the trouble.
const (
	Wrong Mark = iota
	Right
	Hedged // it names several answers, or a range
	WantsNumber
	WantsList
	WantsPath
)

// Question is what the reading of an answer depends on, besides the right answer.
type Question struct {
	// Text is the question's id and its text in every language. An answer may repeat its words.
	Text string
	// Counter is the column of a recap that is asked for, such as "changed", if one is.
	Counter string
	// Unordered lets the items of a list come in any order.
	Unordered bool
}

// pattern compiles a regexp when it is first needed, since every tool call starts the binary.
func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

const orderName = `(?:(?:in )?(?:reverse|alphabetical(?:ly)?|sorted)(?: order)?|(?:逆|アルファベット|名前)順)`

const hedgeWords = `\b(?:or|either|maybe|perhaps|possibly|probably|might|could)\b|または|又は|もしくは|あるいは|ないし|たぶん|多分|おそらく|か(?:[^らっりけ]|$)`

var (
	hedge    = pattern(hedgeWords)
	negation = pattern(`\b(?:not|non|cannot|except)\b|非ゼロ|非0|n['’]t\b|!=|≠|ではな|ではありま|じゃな|でない|以外`)

	// A remark stands in brackets, follows the answer, or leads up to it.
	bracketedRemark  = pattern(`\(([^()]*)\)`)
	trailingRemark   = pattern(`(?s)^(.+?)(?:[,;]?\s+((?:because|since|as|so|which|but|not|rather than|instead of|between)\s.*)|:\s*(\S+\s*(?:<?->|[→↔⇔]).*)|(?:\s+[-–]+\s+|—|\.\s+|。)(.+))$`)
	remarkAfterComma = pattern(`(?s)^(.+?)(?:[,;:]\s+|\n)(.+)$`)
	remarkAfterYesNo = pattern(`(?s)^(yes|no|はい|いいえ)\s*[,;:!]\s*(.+)$`)
	leadingRemark    = pattern(`(?s)^(.+)(?:,\s*so\s|\btherefore\b|ので|ため)(.+)$`)
	rejectedRival    = pattern(`^(?:but )?(?:not|rather than|instead of)\s|(?:ではな[いく]|ではありません)\W*$`)
	// Working shows where an answer came from: a sum, or the values before and after.
	working     = pattern(`^was \d|^\d+(?:(?:\s*[+*x×]\s*|\s-\s|\s+vs\.?\s+)\d+)+$|^\S+\s*(?:<?->|[→↔⇔])\s*\S+$`)
	orderLabel  = pattern(`^` + orderName + `:|\(` + orderName + `\)$`)
	secondGuess = pattern(`^(?:and|also|plus|と)|\b(?:also|too|possible|as well|otherwise)\b|(?:` + hedgeWords + `)\W*(?:(?:it|is|be|was)\s+)*(?:\d|\w+\W*$|$)|かも`)
)

// fold gives a text one spelling, whatever the keyboard, and takes the bullets off a list.
func fold(text string) string {
	lines := strings.Split(strings.ToLower(strings.Map(narrow, norm.NFKC.String(text))), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
		if len(lines) > 1 || strings.HasPrefix(lines[i], "- ") {
			lines[i], _ = cutBullet(lines[i])
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Mark reads an answer against those that are right. A unit, a label, a sentence around it or a remark
// after it changes nothing, so long as the answer commits to one thing.
func (q Question) Mark(given string, right ...string) Mark {
	if slices.ContainsFunc(right, func(want string) bool { return Same(Items(given), Items(want), q.Unordered) }) {
		return Right
	}
	q.Text, given = fold(q.Text), orderLabel().ReplaceAllString(fold(given), "")
	mark := q.markBare(given, right)
	for i, cut := range []func(string) (answer, remark string){cutBrackets, trailingCutter(right), cutLeadingRemark} {
		answer, remark := cut(given)
		switch {
		case mark == Right || remark == "" || strings.TrimSpace(answer) == "":
		case secondGuess().MatchString(remark):
			return Hedged
		case q.markBare(remark, right) == Right && q.markBare(answer, right) != Right && !isProse(remark):
			// The right answer is only one of two.
		case q.isOnlyRemark(remark, right):
			if shorter := q.markBare(answer, right); shorter == Right || shorter == Wrong {
				mark = shorter
			}
			if i == 0 {
				given = answer
			}
		}
	}
	return mark
}

func cutBrackets(text string) (answer, remark string) {
	for _, match := range bracketedRemark().FindAllStringSubmatch(text, -1) {
		remark += " " + match[1]
	}
	return bracketedRemark().ReplaceAllString(text, " "), strings.TrimSpace(remark)
}

// trailingCutter cuts off a remark that follows the answer. After words other than yes and no, a bare comma
// starts a list and no remark.
func trailingCutter(right []string) func(string) (answer, remark string) {
	return func(text string) (answer, remark string) {
		match := remarkAfterYesNo().FindStringSubmatch(text)
		if match == nil || !slices.ContainsFunc(right, isYesOrNo) {
			match = trailingRemark().FindStringSubmatch(text)
		}
		if match == nil && isNumeric(right) {
			match = remarkAfterComma().FindStringSubmatch(text)
		}
		if match == nil {
			return text, ""
		}
		return match[1], strings.Join(match[2:], "")
	}
}

func isYesOrNo(want string) bool {
	words := wordsOf(fold(want))
	return len(words) == 1 && (words[0] == "yes" || words[0] == "no")
}

func isNumeric(right []string) bool { return len(right) > 0 && numbersIn(right[0]) != nil }

func cutLeadingRemark(text string) (answer, remark string) {
	if match := leadingRemark().FindStringSubmatch(text); match != nil {
		return match[2], match[1]
	}
	return text, ""
}

// isOnlyRemark reports whether some words explain an answer, and are not another answer or more of a list.
func (q Question) isOnlyRemark(remark string, right []string) bool {
	return isProse(remark) || q.markBare(remark, right) == Right || isNumeric(right) && len(q.numbers(remark)) == 0
}

// isProse reports whether a remark rules something out, shows working, or has several words with a verb or a preposition among them.
func isProse(remark string) bool {
	words := slices.DeleteFunc(numberToken().FindAllString(remark, -1), func(word string) bool { return numberOf(word) != "" })
	return rejectedRival().MatchString(remark) || working().MatchString(remark) || len(words) >= 2 && slices.ContainsFunc(words, proseWord().MatchString)
}

var proseWord = pattern(`^(?:it|is|are|was|were|has|had|of|per|each|every|from|to|for|in|on|by|with|at|between|says|shows|because|since|as|so|which|\p{Hiragana}{2,}|[のはがをにで])$`)

// markBare marks an answer with nothing taken off it. Of several right answers, the first says what form is wanted.
func (q Question) markBare(given string, right []string) Mark {
	marks := make([]Mark, len(right))
	for i, want := range right {
		if wanted := numbersIn(want); wanted != nil {
			marks[i] = q.markNumbers(given, wanted)
		} else {
			marks[i] = q.markWords(given, fold(want))
		}
	}
	switch {
	case slices.Contains(marks, Right), q.allSynonyms(given, right):
		return Right
	case slices.Contains(marks, Hedged):
		return Hedged
	case len(marks) == 0:
		return Wrong
	}
	return marks[0]
}

// allSynonyms reports whether an answer such as "mode/permissions" names several things, each of them right.
func (q Question) allSynonyms(given string, right []string) bool {
	parts := strings.FieldsFunc(given, func(r rune) bool { return strings.ContainsRune(",/()", r) })
	return len(right) > 1 && len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool { return q.markBare(part, right) != Right })
}
