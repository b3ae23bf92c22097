package configs

import (
	"regexp"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

var (
	secretParameter = regexp.MustCompile(`(?is)^(.*?(?:^|[?&;\s])[\w.-]*(?:password|passwd|pass|pwd|secret|token)\s*=)(.*)$`)
	nextParameter   = regexp.MustCompile(`&[\w.-]+=`)
	// The password follows a colon or, as Oracle's tools have it, a slash. It runs to the last @.
	userPassword = regexp.MustCompile(`(?s)^((?:[^/@]*://)?[^:/]*[:/]).*@`)
	// In this form a later @ belongs to a parameter, as in ?user=me@example.
	plainAddress = regexp.MustCompile(`^[\w+]+://([^/?#]*@)?[\w.-]+(:\d+)?/[\w.-]*\?[\w.-]+=`)
	noPassword   = regexp.MustCompile(`^(?i:sqlite3?:)|^[\w+]+://[^:/]*$|^[\w+]+://[^:/]*@[^@]*$`)
)

// Redact hides the password of a URL, in its user part or in a parameter. It does
// not parse the URL, because one that is malformed needs hiding most.
func Redact(url string) string {
	url = redactParameters(url)
	end := len(url)
	if address := plainAddress.FindString(url); address != "" {
		end = len(address)
	}
	if noPassword.MatchString(url[:end]) {
		return url
	}
	return userPassword.ReplaceAllString(url[:end], "${1}"+loader.Hidden+"@") + url[end:]
}

func redactParameters(url string) string {
	var redacted strings.Builder
	for {
		match := secretParameter.FindStringSubmatch(url)
		if match == nil {
			return redacted.String() + url
		}
		redacted.WriteString(match[1] + loader.Hidden)
		url = ""
		if next := nextParameter.FindStringIndex(match[2]); next != nil {
			url = match[2][next[0]:]
		}
	}
}
