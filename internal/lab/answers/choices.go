package answers

import (
	"slices"
	"strings"
)

const endOfChoice = `(?:$|[\n,;/&+・.。)\]]|\s*\(|\s+(?:[-–—]|and\b|or\b|because\b|since\b)|と|か|です)`

var (
	// beforeChoice matches what may stand before a choice, or between two.
	beforeChoice = pattern("^(?:[\\s,;/&+・.。:)(\\[\\]【】「」\"'`*“”‘’–—-]|(?:and|both|options?|choices?|letters?|the answers?|my answer|answers?|is|are|it is|it's|i think|i choose)\\b|" +
		"答えは|回答は|正解は|選択肢|および|と|です)")
	letterChoice = pattern(`^([a-z])(?:$|[^a-z0-9_'’\s]|\s)`)
	afterText    = pattern(`^` + endOfChoice)
	// "a" and "i" are also words, and are letters only if no sentence goes on from them.
	startsSentence = pattern(`^[ai]\s+(?:[a-z0-9]{2,})`)
	afterArticle   = pattern(`^[ai]\s+(?:and|or|because|since|is)\b`)
	nextChoice     = pattern(`(?:[\n,;]|\band)\s*(?:\(?[a-z]\)|[a-z]\.\s|[a-z]\s*$)`)
	otherGuess     = pattern(`^(?:` + hedgeWords + `)|(?:` + hedgeWords + `|\balso)\s*\(?[b-z](?:\W*$|\))|\b(?:or|maybe)\s+\(?a(?:\W*$|\))|\b[a-z]\)?\s*(?:is also|too\b|かも|も)`)
	denied         = pattern(`^(?:is )?(?:wrong|false|incorrect)\b|^(?:is not|isn't)\b|^(?:ではな|じゃな|以外)`)
)

// Letters reads the answer as choices that are named by letter. It gives them in order, and once each.
func (a Answer) Letters() []string {
	letters, _ := Choose(a.Text, nil)
	return letters
}

// Choose reads an answer such as "b", "(B)", "a and c" or "b) its text" as choices. Each choice has its text
// in every language, and may be named by that alone. It gives no letters if it cannot tell, or if the answer hedges.
func Choose(given string, choices [][]string) (letters []string, hedged bool) {
	rest := fold(given)
	if joined := strings.Trim(rest, " ()."); len(joined) > 1 && joinedLetters(joined, len(choices)) && choiceByText(rest, choices) < 0 {
		return strings.Split(joined, ""), false
	}
	for rest != "" {
		letter, after := cutChoice(rest, choices)
		if letter != "" {
			letters, rest = append(letters, letter), after
			continue
		}
		if skipped := beforeChoice().FindString(rest); skipped != "" && !denied().MatchString(rest) {
			rest = rest[len(skipped):]
			continue
		}
		// What follows is a remark, which lasts until the next choice.
		remark := rest
		rest = ""
		if next := nextChoice().FindStringIndex(remark); next != nil && next[0] > 0 {
			remark, rest = remark[:next[0]], remark[next[0]:]
		}
		if otherGuess().MatchString(remark) {
			return nil, true
		}
		if len(letters) == 0 || denied().MatchString(remark) {
			return nil, false
		}
	}
	slices.Sort(letters)
	return slices.Compact(letters), false
}

// joinedLetters reports whether a word such as "ac" is letters of choices, in their order.
func joinedLetters(word string, choices int) bool {
	for i := range len(word) {
		if word[i] < 'a' || int(word[i]-'a') >= choices || i > 0 && word[i] <= word[i-1] {
			return false
		}
	}
	return true
}

// cutChoice takes one choice, named by its text or its letter, off the start of a text.
func cutChoice(text string, choices [][]string) (letter, rest string) {
	if i, length := longestChoice(text, choices); i >= 0 {
		return string(rune('a' + i)), text[length:]
	}
	match := letterChoice().FindStringSubmatch(text)
	if match == nil || startsSentence().MatchString(text) && !afterArticle().MatchString(text) || strings.HasPrefix(text, "i.e") || strings.HasPrefix(text, "e.g") {
		return "", text
	}
	return match[1], text[1:]
}

func choiceByText(text string, choices [][]string) int {
	i, _ := longestChoice(text, choices)
	return i
}

// longestChoice finds the choice whose whole text a text starts with, or gives -1.
func longestChoice(text string, choices [][]string) (index, length int) {
	index = -1
	for i, wordings := range choices {
		for _, wording := range wordings {
			wording = strings.TrimRight(fold(wording), ".。")
			// A text of one letter would be taken for another choice's letter.
			if len(wording) > max(length, 1) && strings.HasPrefix(text, wording) && afterText().MatchString(text[len(wording):]) {
				index, length = i, len(wording)
			}
		}
	}
	return index, length
}
