package escape

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

var (
	inAuthority = regexp.MustCompile(`^(?:[A-Za-z][A-Za-z0-9+.-]*:)?//[^/?#]*$`)
	hostName    = regexp.MustCompile(`^[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*$`)
)

func urlAt(before string) (Func, error) {
	switch {
	case before == "":
		return ofText(wholeURL), nil
	case strings.ContainsAny(before, "?#"):
		return ofText(func(text string) (string, error) { return percentEncode(text), nil }), nil
	case inAuthority.MatchString(before) && strings.ContainsAny(before[len(before)-1:], "/.-:@"):
		return ofText(hostPart), nil
	case inAuthority.MatchString(before) || !strings.Contains(before, "/"):
		return nil, errors.New("a value here could change the URL's host, since no / comes between them")
	}
	return ofText(pathSegment), nil
}

func wholeURL(text string) (string, error) {
	parsed, err := url.Parse(text)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Host == "" {
		return "", errors.New("the value starts a URL, and is not an http or https address")
	}
	return strings.ReplaceAll(parsed.String(), " ", "%20"), nil
}

func hostPart(text string) (string, error) {
	if !hostName.MatchString(text) {
		return "", errors.New("the value is part of a URL's host, and holds more than letters, digits, dots and hyphens")
	}
	return text, nil
}

// pathSegment refuses what no encoding helps: servers decode %2E before they resolve a path.
func pathSegment(text string) (string, error) {
	if text == "." || text == ".." {
		return "", errors.New("the value would move up in the URL's path")
	}
	return percentEncode(text), nil
}

func percentEncode(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
