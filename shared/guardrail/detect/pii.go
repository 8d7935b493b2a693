package detect

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The kinds of personal data.
const (
	Email      = "email"
	Phone      = "phone"
	CreditCard = "credit_card"
	IBAN       = "iban"
	SSN        = "us_ssn"
	IPAddress  = "ip_address"
)

// Entities lists them.
var Entities = []string{Email, Phone, CreditCard, IBAN, SSN, IPAddress}

// place is where a word or a number starts.
type place struct {
	// before and ahead are a little of the text on each side. Label is the name of the text's field.
	before, ahead, label string
}

// follows reports whether the place is introduced as something, in the text or by its field's name.
func (p place) follows(cue *regexp.Regexp) bool {
	// Only the words since the last number can introduce this one.
	words := p.before[strings.LastIndexAny(p.before, "0123456789")+1:]
	if p.before == "" {
		words = p.label
	}
	return len(words) >= len("tel") && cue.MatchString(words)
}

// readers each return the length of the entity at a place, or 0. The first that finds one decides what it is.
var readers = []struct {
	entity string
	read   func(place) int
}{{IBAN, readIBAN}, {CreditCard, readCard}, {SSN, readSSN}, {IPAddress, readIP}, {Phone, readPhone}}

var humps = regexp.MustCompile(`([a-z])([A-Z])`)

// PII finds the entities that are chosen, or all. Label is the name of the field that holds the text, or "".
func PII(text, label string, chosen []string) []Span {
	const before, ahead = 32, 64
	wanted := func(entity string) bool { return len(chosen) == 0 || slices.Contains(chosen, entity) }
	f := fold(text)
	var spans []Span
	if wanted(Email) {
		spans = emails(f.text)
	}
	if !strings.ContainsAny(f.text, "0123456789") {
		return f.unfold(spans)
	}
	label = strings.ToLower(humps.ReplaceAllString(label[max(0, len(label)-before):], "$1 $2"))
	for at := 0; at < len(f.text); at++ {
		if char := f.text[at]; (!isAlnum(char) && char != '+' && char != '(') || isAlnum(byteAt(f.text, at-1)) {
			continue
		}
		here := place{f.text[max(0, at-before):at], window(f.text, at, ahead), label}
		for _, reader := range readers {
			if size := reader.read(here); size > 0 {
				if wanted(reader.entity) {
					spans = append(spans, Span{at, at + size, reader.entity})
				}
				at += size - 1
				break
			}
		}
	}
	return f.unfold(spans)
}

var (
	domain = regexp.MustCompile(`^(?:[\p{Latin}\d](?:[\p{Latin}\d-]*[\p{Latin}\d])?\.)+[a-z]{2,24}`)
	// As in logo@2x.png.
	fileEnding = regexp.MustCompile(`\.(png|jpe?g|gif|svg|webp|js|css|json|ya?ml)$`)
)

func emails(text string) (spans []Span) {
	const longestName, longestDomain = 64, 255
	for at := range len(text) {
		if text[at] != '@' {
			continue
		}
		start := at
		for start > 0 && at-start < longestName {
			char, size := utf8.DecodeLastRuneInString(text[:start])
			if !unicode.In(char, unicode.Latin, unicode.Nd) && !strings.ContainsRune("._%+-'", char) {
				break
			}
			start -= size
		}
		if start = at - len(strings.TrimLeft(text[start:at], ".'-")); start == at {
			continue
		}
		if host := domain.FindString(window(text, at+1, longestDomain)); host != "" && !fileEnding.MatchString(host) {
			spans = append(spans, Span{start, at + 1 + len(host), Email})
		}
	}
	return spans
}

// whole returns what a pattern matches at the place, unless that is a piece of a longer word or of a decimal number.
func (p place) whole(shape *regexp.Regexp) string {
	match := shape.FindString(p.ahead)
	next, last := byteAt(p.ahead, len(match)), len(p.before)-1
	if isAlnum(next) || (next == '.' && isDigit(byteAt(p.ahead, len(match)+1))) || (byteAt(p.before, last) == '.' && isDigit(byteAt(p.before, last-1))) {
		return ""
	}
	return match
}

// chained reports whether a dash ties so many bytes at the place to more, as in a serial number.
func (p place) chained(size int) bool {
	last := len(p.before) - 1
	return (byteAt(p.before, last) == '-' && isAlnum(byteAt(p.before, last-1))) || (byteAt(p.ahead, size) == '-' && isDigit(byteAt(p.ahead, size+1)))
}

func digitsOf(text string) string {
	return strings.Map(func(char rune) rune {
		if char < '0' || char > '9' {
			return -1
		}
		return char
	}, text)
}

// cue matches a text that ends with one of the words, and then little else.
func cue(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^a-z])(?:` + words + `)s?(?:[^a-z\d]+(?:number|num|no|nr|is|me|us|him|her|at|on)s?)*[^a-z\d]*$`)
}

var (
	ssnInGroups = regexp.MustCompile(`^(?:\d{3}-\d\d-\d{4}|\d{3} \d\d \d{4})`)
	ssnBare     = regexp.MustCompile(`^\d{3}\.?\d\d\.?\d{4}`)
	ssnCue      = cue(`ssn|itin|social[ _-]security`)
)

func readSSN(p place) int {
	if !isDigit(p.ahead[0]) {
		return 0
	}
	match := p.whole(ssnInGroups)
	if match == "" || p.chained(len(match)) {
		if match = p.whole(ssnBare); match == "" || !p.follows(ssnCue) {
			return 0
		}
	}
	if digits := digitsOf(match); digits[:3] == "000" || digits[:3] == "666" || digits[3:5] == "00" || digits[5:] == "0000" {
		return 0
	}
	return len(match)
}

var (
	ipv4       = regexp.MustCompile(`^\d{1,3}(?:\.\d{1,3}){3}`)
	ipv6       = regexp.MustCompile(`^[23f][\da-f]{3}(?:::?[\da-f]{1,4}){1,7}`)
	versionCue = cue(`version|release|build|firmware|section|clause`)
)

func readIP(p place) int {
	var match string
	if byteAt(p.ahead, 4) == ':' {
		match = p.whole(ipv6)
	}
	if match == "" && isDigit(p.ahead[0]) {
		match = p.whole(ipv4)
	}
	if match == "" {
		return 0
	}
	if address, err := netip.ParseAddr(match); err != nil || address.IsLoopback() || match[0] == '0' || strings.HasPrefix(match, "255.") || p.follows(versionCue) {
		return 0
	}
	return len(match)
}

var (
	international = regexp.MustCompile(`^\+[1-9]\d{0,14}(?:[ .-]?\(\d{1,4}\) ?\d{0,10})?(?:[ .-]\d{1,10}\b){0,6}`)
	northAmerican = regexp.MustCompile(`^(?:1[ .-])?(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}-\d{3}-|\d{3}\.\d{3}\.|[2-9]\d\d \d{3}[ -])\d{4}`)
	anyNumber     = regexp.MustCompile(`^(?:\(\d{2,5}\) ?)?\d{1,15}(?:[ ./-]\d{2,10}\b){0,5}`)
	amountOrDate  = regexp.MustCompile(`^\+?[\d ]+\.\d\d?$|^\d{4}[./-]\d\d[./-]\d\d(?: |$)|^\d\d?[./-]\d\d[./-]\d{4}(?: |$)`)
	phoneCue      = cue(`(?:tele|cell)?phone|tel|mobile|cell|fax|whatsapp|call|text me|reach me|dial`)
)

func readPhone(p place) int {
	const fewestDigits, mostDigits = 7, 15
	if isLetter(p.ahead[0]) {
		return 0
	}
	if match := p.whole(northAmerican); match != "" && !p.chained(len(match)) {
		return len(match)
	}
	shape, fewest := anyNumber, fewestDigits
	if p.ahead[0] == '+' {
		shape, fewest = international, fewestDigits+1
	} else if !p.follows(phoneCue) {
		return 0
	}
	match := p.whole(shape)
	// A number that comes after it is no part of it.
	for at := fewest; at < len(match); at++ {
		if match[at-1] == ' ' && readCard(place{ahead: p.ahead[at:]}) > 0 {
			match = match[:at-1]
		}
	}
	for len(digitsOf(match)) > mostDigits {
		match = match[:max(strings.LastIndexAny(match, " ./-"), 0)]
	}
	if len(digitsOf(match)) < fewest || amountOrDate.MatchString(match) {
		return 0
	}
	return len(match)
}
