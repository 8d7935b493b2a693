// Package money counts dollars in integers, so that sums are exact.
package money

import (
	"fmt"
	"math/big"
	"strings"
)

// USD is an amount in nano-dollars. In JSON it is a number of dollars.
type USD int64

const (
	// Dollar is one dollar.
	Dollar USD = 1e9
	// Max leaves room to add amounts without overflow.
	Max = 1e9 * Dollar
)

// Parse reads a decimal number of dollars, rounding up to a nano-dollar.
func Parse(dollars string) (USD, error) {
	const longest = 40
	invalid := fmt.Errorf("%s is not a number of dollars from 0 to %s", dollars, Max.Decimal())
	_, exponent, _ := strings.Cut(strings.ToLower(dollars), "e")
	if len(dollars) > longest || len(exponent) > len("-10") {
		return 0, invalid
	}
	amount, ok := new(big.Rat).SetString(dollars)
	if !ok || amount.Sign() < 0 {
		return 0, invalid
	}
	nanos := divideUp(new(big.Int).Mul(amount.Num(), big.NewInt(int64(Dollar))), amount.Denom())
	if nanos.Cmp(big.NewInt(int64(Max))) > 0 {
		return 0, invalid
	}
	return USD(nanos.Int64()), nil
}

// ForTokens is the cost of tokens when u is the price of a million, rounded up.
func (u USD) ForTokens(tokens int64) USD {
	cost := divideUp(new(big.Int).Mul(big.NewInt(int64(u)), big.NewInt(max(tokens, 0))), big.NewInt(1e6))
	if cost.Cmp(big.NewInt(int64(Max))) > 0 {
		return Max
	}
	return USD(cost.Int64())
}

func divideUp(dividend, divisor *big.Int) *big.Int {
	quotient, remainder := new(big.Int).QuoRem(dividend, divisor, new(big.Int))
	if remainder.Sign() > 0 {
		quotient.Add(quotient, big.NewInt(1))
	}
	return quotient
}

// Decimal is the exact number of dollars, without trailing zeros.
func (u USD) Decimal() string {
	if u < 0 {
		return "-" + (-u).Decimal()
	}
	text := fmt.Sprintf("%d.%09d", u/Dollar, u%Dollar)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// String shows at least the cents, and every further digit that is not zero.
func (u USD) String() string {
	whole, fraction, _ := strings.Cut(u.Decimal(), ".")
	return "$" + whole + "." + fraction + strings.Repeat("0", max(0, 2-len(fraction)))
}

// MarshalJSON writes the number of dollars.
func (u USD) MarshalJSON() ([]byte, error) { return []byte(u.Decimal()), nil }

// UnmarshalJSON reads a number of dollars.
func (u *USD) UnmarshalJSON(data []byte) (err error) {
	*u, err = Parse(string(data))
	return err
}
