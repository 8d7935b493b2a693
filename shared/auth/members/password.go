package members

import (
	"crypto/rand"
	"crypto/subtle"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"agentforge/shared/fault"
)

// The bounds of a password's length, in characters.
const (
	MinPassword = 12
	MaxPassword = 256
)

// passwordHash is Argon2id. It holds its costs, so that they can be raised for new passwords.
type passwordHash struct {
	KiB    uint32 `json:"kib"`
	Passes uint32 `json:"passes"`
	Salt   string `json:"salt"`
	Key    []byte `json:"key"`
}

// noPassword has today's costs, which are OWASP's, and matches nothing.
var noPassword = passwordHash{KiB: 19 << 10, Passes: 2}

// hashing bounds the memory of a server that is sent many passwords at once.
var hashing = make(chan struct{}, 4)

func (h passwordHash) derive(password string) []byte {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	// Keyboards differ in how they encode an accented letter.
	return argon2.IDKey([]byte(norm.NFKC.String(password)), []byte(h.Salt), h.Passes, h.KiB, 1, 32)
}

func (h passwordHash) matches(password string) bool {
	return subtle.ConstantTimeCompare(h.Key, h.derive(password)) == 1
}

// hashPassword refuses a password that is too easily guessed.
func hashPassword(email, password string) (passwordHash, error) {
	const fewestDistinct = 5
	distinct := map[rune]bool{}
	for _, character := range password {
		distinct[character] = true
	}
	switch length := utf8.RuneCountInString(password); {
	case length < MinPassword || length > MaxPassword:
		return noPassword, fault.New(fault.Validation, "weak_password", "a password has %d to %d characters; a few unrelated words make a good one", MinPassword, MaxPassword)
	case len(distinct) < fewestDistinct || strings.EqualFold(password, email):
		return noPassword, fault.New(fault.Validation, "weak_password", "that password is too easy to guess; a few unrelated words make a good one")
	}
	hash := noPassword
	hash.Salt = rand.Text()
	hash.Key = hash.derive(password)
	return hash, nil
}
