package answers

import (
	"path"
	"slices"
	"strings"
)

var (
	itemSeparator = pattern(`[\n,;・→⇒➡]|\s*[-=]*>\s*|\s[-–|/&+]\s|\b(?:and|then|before|followed by)\b|そして|と`)
	// A と that ends a quotation, as in "…と表示された", separates no items.
	quotative = pattern(`と(?:表示され|出力され|書かれ|出|なっ|なり|あっ|あり)(?:てい?)?(?:ました|ます|た|る)。?$`)
	wordToken = pattern("[^\\s\"'`“”‘’「」『』【】()\\[\\]{}=。\\p{Han}\\p{Hiragana}\\p{Katakana}ー]+|\\p{Han}+|\\p{Hiragana}+|[\\p{Katakana}ー]+")
	// filler matches the words that make a sentence of an answer, and add nothing to it.
	filler = pattern(`^(?:the|an?|its?|s|is|are|was|were|will|be|i|think|my|answer|in|of|on|at|under|from|to|only|just|still|flips|named|called|` +
		`says|said|shows|showed|prints|printed|` +
		`first|next|last|lastly|finally|order|folder|directory|dir|file|value|` +
		`答|回答|順|順番|順序|次|最初|最後|思|ファイル|フォルダ|ディレクトリ|` +
		`(?:の|は|が|を|に|で|です|でした|だ|え|から|へ|まま|ます|ました|います|され|てい|る|た|わ|っ|り|あり|まず)+)$`)
)

// wordsOf splits one item into words, each in one spelling.
func wordsOf(item string) []string {
	var words []string
	for _, word := range wordToken().FindAllString(item, -1) {
		word = strings.TrimRight(strings.Trim(word, "*"), ".:!?ー")
		if strings.Contains(word, "/") {
			words = append(words, path.Clean(word))
			continue
		}
		// set_fact, set-fact and "set fact" are one name.
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '-' || r == '_' }) {
			if same, has := map[string]string{"はい": "yes", "いいえ": "no"}[part]; has {
				part = same
			}
			words = append(words, part)
		}
	}
	return words
}

func itemsOf(text string) [][]string {
	var items [][]string
	for _, item := range itemSeparator().Split(text, -1) {
		if words := wordsOf(item); len(words) > 0 {
			items = append(items, words)
		}
	}
	return items
}

// sameWord overlooks a plural, and the leading zeros of a number.
func sameWord(a, b string) bool {
	if plainNumber().MatchString(a) && plainNumber().MatchString(b) {
		return trimZeros(a) == trimZeros(b)
	}
	shorter := min(a, b)
	return a == b || max(a, b) == shorter+"s" && len(shorter) >= 3 && strings.Trim(shorter, "abcdefghijklmnopqrstuvwxyz") == ""
}

func hasWord(words []string, word string) bool {
	return slices.ContainsFunc(words, func(other string) bool { return sameWord(other, word) })
}

func (q Question) markWords(given, want string) Mark {
	wantedItems, items := itemsOf(want), itemsOf(quotative().ReplaceAllString(given, ""))
	wanted := slices.Concat(wantedItems...)
	switch {
	case len(wanted) == 0:
		return Wrong
	case hedge().MatchString(given) && !hedge().MatchString(want):
		return Hedged
	case negation().MatchString(given) != negation().MatchString(want):
		return Wrong
	}
	left, strays := q.consume(items, wanted)
	if namesAnother(given, wanted) {
		strays++
	}
	switch {
	case len(left) == 0 && strays == 0:
		return Right
	case len(left) == 0 && len(wantedItems) == 1 && len(items) > 1:
		return Hedged
	case len(wantedItems) > 1 && len(items) == 1 && len(items[0]) < len(wantedItems):
		return WantsList
	case strings.HasPrefix(want, "/") && !slices.ContainsFunc(slices.Concat(items...), path.IsAbs):
		return WantsPath
	}
	return Wrong
}

var numberedName = pattern(`([^\s_,-]*[a-z])[-_\[]\d`)

// namesAnother reports whether an answer makes a wanted name into another by a number, as web-2 and web[1] do with web.
func namesAnother(given string, wanted []string) bool {
	return !hasDigits(wanted) && slices.ContainsFunc(numberedName().FindAllStringSubmatch(given, -1), func(match []string) bool {
		return slices.ContainsFunc(wordsOf(match[1]), func(word string) bool { return hasWord(wanted, word) })
	})
}

func hasDigits(words []string) bool {
	return strings.ContainsAny(strings.Join(words, ""), "0123456789")
}

// consume looks for the wanted words in an answer. It returns those not found, and how many other words say something.
func (q Question) consume(items [][]string, wanted []string) (left []string, strays int) {
	left = slices.Clone(wanted)
	for _, item := range items {
		answers := slices.ContainsFunc(item, func(word string) bool { return hasWord(wanted, word) })
		for _, word := range item {
			i := slices.IndexFunc(left, func(other string) bool { return sameWord(other, word) })
			switch {
			case i == 0 || i > 0 && q.Unordered:
				left = slices.Delete(left, i, i+1)
			case isFiller(word, wanted), answers && q.echoes(word, wanted):
			default:
				strays++
			}
		}
	}
	return left, strays
}

// isFiller reports whether a word says nothing, where those words are wanted.
func isFiller(word string, wanted []string) bool {
	switch {
	case plainNumber().MatchString(word): // "mode 0755", or the numbers of a list
		return !hasDigits(wanted)
	case len(word) == 1 && slices.ContainsFunc(wanted, func(other string) bool { return len(other) == 1 }):
		return false
	}
	return filler().MatchString(word) && (!hasWord(wanted, word) || len(word) <= 3)
}

// echoes reports whether a word only repeats the question. It does not if the question offers it as an
// answer: in "x or y?", in "of x, y and z", or as web2 beside a wanted web1.
func (q Question) echoes(word string, wanted []string) bool {
	stem := func(name string) string { return strings.TrimRight(name, "0123456789") }
	if hasWord(wanted, word) || q.offers(word, wanted) || slices.ContainsFunc(wanted, func(other string) bool { return stem(other) == stem(word) }) {
		return false
	}
	return slices.ContainsFunc(slices.Concat(itemsOf(q.Text)...), func(asked string) bool {
		asked = strings.TrimRight(asked, "?")
		return sameWord(asked, word) || word[0] >= 0x80 && strings.Contains(asked, word) || len(word) > 4 && verbStem(asked) == verbStem(word)
	})
}

var (
	offersChoice = pattern(`\bor\b|どちら|または`)
	enumeration  = pattern(`(?:(?:the )?\S+, )*(?:the )?\S+ and (?:the )?[^\s,?]+|(?:[^\s,。]+ ?[,と] ?)+[^\s,。]+ ?の(?:うち|中|どれ)`)
)

// offers reports whether the question puts a word forward as a rival of the wanted ones.
func (q Question) offers(word string, wanted []string) bool {
	return offersChoice().MatchString(q.Text) || slices.ContainsFunc(enumeration().FindAllString(q.Text, -1), func(list string) bool {
		listed := slices.Concat(itemsOf(list)...)
		return hasWord(listed, word) && slices.ContainsFunc(wanted, func(want string) bool { return hasWord(listed, want) })
	})
}

// verbStem is the same for change, changes, changed and changing.
func verbStem(word string) string {
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if stem, found := strings.CutSuffix(word, ending); found {
			return stem
		}
	}
	return word
}
