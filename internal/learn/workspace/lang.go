package workspace

import (
	"cmp"
	"fmt"
	"os"
	"strings"
)

// LocaleLang is the language of the user's locale, such as "ja", or "" if it names none.
func LocaleLang() string {
	lang, _ := ParseLang(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")))
	return lang
}

// ParseLang reads a language as people and locales write it: ja, JA, ja-JP or ja_JP.UTF-8.
func ParseLang(text string) (string, error) {
	lang := strings.ToLower(text)
	if end := strings.IndexAny(lang, "_-.@"); end >= 0 {
		lang = lang[:end]
	}
	if len(lang) != 2 || strings.Trim(lang, "abcdefghijklmnopqrstuvwxyz") != "" {
		return "", fmt.Errorf("%q is not a language: write its two letters, such as en or ja", text)
	}
	return lang, nil
}
