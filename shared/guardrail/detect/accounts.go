package detect

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// The longer comes first, since a card of 19 digits starts like one of 16.
	cardShapes = []*regexp.Regexp{
		regexp.MustCompile(`^\d{4}(?:[ .-]\d{4}){3}[ .-]\d{3}`),
		regexp.MustCompile(`^(?:\d{14,19}|\d{4}(?:[ .-]\d{4}){2}[ .-]\d{2,4}|\d{4}[ .-]\d{6}[ .-]\d{4,5})`),
	}
	// Visa; Mastercard and Mir; American Express; Diners; JCB; Discover, UnionPay and Maestro.
	cardIssuers = regexp.MustCompile(`^(?:4\d{15}(?:\d{3})?|(?:5[0-8]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}(?:\d\d)?|35\d{14,17}|6\d{15,18})$`)
)

func readCard(p place) int {
	if !isDigit(p.ahead[0]) || !isDigit(byteAt(p.ahead, 3)) {
		return 0
	}
	for _, shape := range cardShapes {
		match := p.whole(shape)
		if digits := digitsOf(match); cardIssuers.MatchString(digits) && passesLuhn(digits) {
			return len(match)
		}
	}
	return 0
}

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}

// ibanLengths has the length of each country's account numbers.
var ibanLengths = func() map[string]int {
	lengths := map[string]int{}
	for entry := range strings.FieldsSeq(`ad24 ae23 al28 at20 az28 ba20 be16 bg22 bh22 br29 by28 ch21 cr22 cy28 cz24 de22 dk18 do28 ee20 eg29
		es24 fi18 fo18 fr27 gb22 ge22 gi23 gl18 gr27 gt28 hr21 hu28 ie22 il23 iq23 is26 it27 jo30 kw30 kz20 lb28 lc32 li21 lt20 lu20 lv21 mc27
		md24 me22 mk19 mr27 mt31 mu30 nl18 no15 pk24 pl28 ps29 pt25 qa29 ro24 rs22 sa24 sc31 se24 si19 sk24 sm27 st25 sv28 tl23 tn24 tr26 ua29
		va22 vg24 xk20`) {
		lengths[entry[:2]], _ = strconv.Atoi(entry[2:]) // it is written above
	}
	return lengths
}()

func readIBAN(p place) int {
	if !isLetter(p.ahead[0]) || !isDigit(byteAt(p.ahead, 2)) || !isDigit(byteAt(p.ahead, 3)) {
		return 0
	}
	length, size := ibanLengths[p.ahead[:2]], 0
	var account []byte
	for ; len(account) < length; size++ {
		if char := byteAt(p.ahead, size); isAlnum(char) {
			account = append(account, char)
		} else if char != ' ' && char != '-' {
			return 0
		}
	}
	if length == 0 || isAlnum(byteAt(p.ahead, size)) {
		return 0
	}
	remainder := 0
	for _, char := range append(account[4:], account[:4]...) {
		if isDigit(char) {
			remainder = (remainder*10 + int(char-'0')) % 97
		} else {
			remainder = (remainder*100 + int(char-'a') + 10) % 97
		}
	}
	if remainder != 1 {
		return 0
	}
	return size
}
