package answers

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

var (
	numberToken = pattern(`(?:\B-)?\d+(?:\.\d+)*[a-z]*\b|[a-z0-9_]+(?:\.[a-z0-9_]+)*|\p{Han}+|\p{Hiragana}+|[\p{Katakana}ー]+`)
	plainNumber = pattern(`^-?\d+(?:\.\d+)*$`)
	// A number may be joined to a unit or to a word for "version", but web1 is a name and 2nd is no count.
	joinedNumber = pattern(`^(?:v|ver\.?|version|port|rc|x)?(-?\d+(?:\.\d+)*)(?:x|b|bytes?|lines?|times?|hosts?|tasks?|files?)?$`)
	kanjiNumber  = pattern(`^(?:合計|計)?([〇零一二三四五六七八九十百千]+)(?:$|[行回台個件本度](?:[^目]|$))`)
	kanaNumber   = pattern(`^(?:は|が|で)?(ひとつ|ふたつ|みっつ|よっつ|いつつ)`)
	ordinal      = pattern(`\d+\s*(?:回|行|番|つ|個|台|度)目|\b(?:the|this|that|each|every|first|last|second|other|no) one\b`)
	nothing      = pattern(`\b(?:none|no|nothing|never|nil|empty|neither)\b|なし|無し|ない|ありません|^空`)

	// A range such as 0.0.0.0/0 is no rival of a port.
	addressRange = pattern(`\b\d+(?:\.\d+){3}/\d+`)

	thousands  = pattern(`^(\D*\d{1,3}),(\d{3}\D*)$`)
	arithmetic = pattern(`^\d+(?:\s*[-+*x×]\s*\d+)+\s*=|=\s*\d+(?:\s*[+*x×]\s*\d+)+$`)
	// The whole of which an answer is a part, as in "1 of the 3".
	whole      = pattern(`(\d|\b(?:none|zero|one|two|three|four|five)) (?:out )?of (?:the )?(?:\d+|two|three|four|five|six)\b|\d+[つ個台件行]?(?:の)?(?:うち|中)`)
	recapCount = pattern(`\b(ok|changed|unreachable|failed|skipped|rescued|ignored)\s*[=:]\s*\d+`)
	asksCount  = pattern(`\b(ok|changed|unreachable|failed|skipped|rescued|ignored)=`)
	vague      = pattern(`\b(?:about|around|approx\w*|roughly|almost|nearly|at least|at most|(?:more|less|fewer|greater) than|up to|between)\b|` +
		`\b(?:over|under|above|below) \d+\D*$|[~〜<≤≥±]|(?:^|[^-=])>|\d\+|ish\b|以上|以下|未満|くらい|ぐらい|約|程度|ほど|前後`)
	scaled = pattern(`\d\s*(?:[kmg]i?b?|hundred|thousand)\b|\b(?:hundred|thousand|half)\b|\d[万千百%]`)
)

// numbersIn returns the numbers or versions that a right answer consists of, or nil if it has anything else.
func numbersIn(want string) []string {
	numbers := strings.Fields(strings.Join(Items(want), " "))
	for i, word := range numbers {
		if !plainNumber().MatchString(word) {
			return nil
		}
		numbers[i] = trimZeros(word)
	}
	if len(numbers) == 0 {
		return nil
	}
	return numbers
}

// trimZeros makes 0644 equal to 644, and version 2.0 to version 2.
func trimZeros(number string) string {
	number = strings.TrimSuffix(number, ".00")
	for strings.HasSuffix(number, ".0") && !isAddress(number) {
		number = strings.TrimSuffix(number, ".0")
	}
	if strings.Contains(number, ".") {
		return number
	}
	return cmp.Or(strings.TrimLeft(number, "0"), "0")
}

func isAddress(number string) bool { return strings.Count(number, ".") == 3 }

// numberOf gives the number that one word stands for, or "".
func numberOf(word string) string {
	if match := joinedNumber().FindStringSubmatch(word); match != nil {
		return trimZeros(match[1])
	}
	if match := kanjiNumber().FindStringSubmatch(word); match != nil {
		return strconv.Itoa(kanjiValue(match[1]))
	}
	if match := kanaNumber().FindStringSubmatch(word); match != nil {
		word = match[1]
	}
	for _, series := range []struct {
		first, step int
		words       string
	}{
		{0, 1, "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"},
		{20, 10, "twenty thirty forty fifty sixty seventy eighty ninety"},
		{1, 1, "once twice thrice"},
		{0, 1, "ゼロ ひとつ ふたつ みっつ よっつ いつつ"},
	} {
		if i := slices.Index(strings.Fields(series.words), word); i >= 0 {
			return strconv.Itoa(series.first + i*series.step)
		}
	}
	return ""
}

func kanjiValue(text string) int {
	total, digits := 0, 0
	for _, r := range strings.ReplaceAll(text, "零", "〇") {
		if digit := slices.Index([]rune("〇一二三四五六七八九"), r); digit >= 0 {
			digits = digits*10 + digit
		} else {
			total, digits = total+max(digits, 1)*map[rune]int{'十': 10, '百': 100, '千': 1000}[r], 0
		}
	}
	return total + digits
}

// mention is a number in an answer.
type mention struct {
	value  string
	owner  int  // where the question names the host that stands before it, or -1
	quoted bool // it only repeats the question, as the five of "after five runs", or a setting, as in "max_clients 100"
}

func (q Question) numbers(text string) []mention {
	asked := numberToken().FindAllString(q.Text, -1)
	words := numberToken().FindAllString(ordinal().ReplaceAllString(text, " "), -1)
	var mentions []mention
	owner := -1
	for i := 0; i < len(words); i++ {
		value := numberOf(words[i])
		if at := slices.Index(asked, words[i]); at >= 0 && strings.ContainsAny(words[i], "0123456789") && (value == "" || isAddress(value)) {
			owner = at
		}
		if value == "" {
			continue
		}
		quoted := repeats(words, i, asked) || i > 0 && strings.Contains(words[i-1], "_")
		if strings.HasSuffix(words[i], "ty") && i+1 < len(words) && len(numberOf(words[i+1])) == 1 { // twenty-two
			i++
			value = value[:1] + numberOf(words[i])
		}
		mentions = append(mentions, mention{value, owner, quoted})
	}
	return mentions
}

// repeats reports whether a number of an answer is one of the question's: an address, or with the same word
// beside it, or too long to be there by chance and with words around it.
func repeats(words []string, i int, asked []string) bool {
	for k, word := range asked {
		if numberOf(word) != numberOf(words[i]) {
			continue
		}
		sameBefore := i > 0 && k > 0 && words[i-1] == asked[k-1]
		sameAfter := i+1 < len(words) && k+1 < len(asked) && words[i+1] == asked[k+1]
		inProse := slices.ContainsFunc(words, func(other string) bool { return numberOf(other) == "" })
		if isAddress(word) || sameBefore || sameAfter || len(numberOf(word)) >= 3 && inProse {
			return true
		}
	}
	return false
}

// withoutOtherCounters takes out of a pasted recap line the columns that were not asked for.
func (q Question) withoutOtherCounters(given string) string {
	counter := q.Counter
	if match := asksCount().FindStringSubmatch(q.Text); counter == "" && match != nil {
		counter = match[1]
	}
	return recapCount().ReplaceAllStringFunc(given, func(pair string) string {
		if strings.HasPrefix(pair, counter) {
			return pair
		}
		return " "
	})
}

func (q Question) markNumbers(given string, wanted []string) Mark {
	given = arithmetic().ReplaceAllString(q.withoutOtherCounters(given), "")
	if len(wanted) == 1 {
		given = whole().ReplaceAllString(given, "$1")
		given = thousands().ReplaceAllString(given, "$1$2")
	}
	if !slices.ContainsFunc(wanted, isAddress) {
		given = addressRange().ReplaceAllString(given, " ")
	}
	mentions := q.numbers(given)
	own := slices.DeleteFunc(slices.Clone(mentions), func(m mention) bool { return m.quoted })
	switch {
	case len(own) == 0 && nothing().MatchString(given) && !noAnswer().MatchString(given):
		own = []mention{{value: "0"}}
	case len(own) == 0:
		own = mentions
	}
	if len(wanted) > 1 && !slices.ContainsFunc(own, func(m mention) bool { return m.owner < 0 }) {
		slices.SortStableFunc(own, func(a, b mention) int { return a.owner - b.owner })
	}
	var values []string
	for _, m := range own {
		values = append(values, m.value)
	}
	if len(wanted) == 1 {
		values = slices.Compact(values)
	} else if q.Unordered {
		values, wanted = slices.Sorted(slices.Values(values)), slices.Sorted(slices.Values(wanted))
	}
	switch {
	case len(values) < len(wanted) && len(wanted) > 1:
		return WantsList
	case len(values) == 0, scaled().MatchString(given):
		return WantsNumber
	case hedge().MatchString(given), vague().MatchString(given), len(values) > 1 && len(wanted) == 1:
		return Hedged
	case slices.Equal(values, wanted) && !negation().MatchString(given):
		return Right
	}
	return Wrong
}

// noAnswer matches the ways of giving up that would otherwise read as zero.
var noAnswer = pattern(`\bno (?:idea|clue|answer|time)\b|わから|分から|わかり|分かり|知ら|でき|不明|自信`)
