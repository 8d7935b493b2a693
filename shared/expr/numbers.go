package expr

import (
	"math"
	"math/big"
	"strconv"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// Arithmetic is done on the decimal numbers that people wrote, so that 0.1 +
// 0.2 is 0.3, and 7 / 2 is 3.5 whether the JSON said 7 or 7.0.
var arithmetic = map[string]func(z, a, b *big.Rat) *big.Rat{
	operators.Add:      (*big.Rat).Add,
	operators.Subtract: (*big.Rat).Sub,
	operators.Multiply: (*big.Rat).Mul,
	operators.Divide:   (*big.Rat).Quo,
	operators.Modulo: func(z, a, b *big.Rat) *big.Rat {
		quotient := new(big.Rat).Quo(a, b)
		whole := new(big.Rat).SetInt(new(big.Int).Quo(quotient.Num(), quotient.Denom()))
		return z.Sub(a, whole.Mul(whole, b))
	},
}

func calculate(operator string, a, b ref.Val) ref.Val {
	left, leftIsNumber := toRat(a)
	right, rightIsNumber := toRat(b)
	if leftIsNumber && rightIsNumber {
		if right.Sign() == 0 && (operator == operators.Divide || operator == operators.Modulo) {
			return types.NewErr("division by zero")
		}
		return fromRat(arithmetic[operator](new(big.Rat), left, right))
	}
	if adder, ok := a.(traits.Adder); ok && operator == operators.Add {
		return adder.Add(b)
	}
	if subtractor, ok := a.(traits.Subtractor); ok && operator == operators.Subtract {
		return subtractor.Subtract(b)
	}
	return types.NoSuchOverloadErr()
}

func toRat(value ref.Val) (*big.Rat, bool) {
	switch number := value.(type) {
	case types.Int:
		return new(big.Rat).SetInt64(int64(number)), true
	case types.Uint:
		return new(big.Rat).SetUint64(uint64(number)), true
	case types.Double:
		return new(big.Rat).SetString(strconv.FormatFloat(float64(number), 'g', -1, 64))
	}
	return nil, false
}

func fromRat(number *big.Rat) ref.Val {
	switch {
	case !number.IsInt():
		nearest, _ := number.Float64()
		return types.Double(nearest)
	case number.Num().IsInt64():
		return types.Int(number.Num().Int64())
	case number.Num().IsUint64():
		return types.Uint(number.Num().Uint64())
	}
	return types.NewErr("integer overflow")
}

func sum(value ref.Val) ref.Val {
	list, isList := value.(traits.Lister)
	if !isList {
		return types.NewErr("sum takes a list of numbers")
	}
	total := new(big.Rat)
	for items := list.Iterator(); items.HasNext() == types.True; {
		number, isNumber := toRat(items.Next())
		if !isNumber {
			return types.NewErr("sum takes a list of numbers")
		}
		total.Add(total, number)
	}
	return fromRat(total)
}

// round takes halves away from zero, as on an invoice.
func round(value, digits ref.Val) ref.Val {
	const mostDigits = 18
	number, isNumber := toRat(value)
	places, isInt := digits.(types.Int)
	if !isNumber || !isInt || places < 0 || places > mostDigits {
		return types.NewErr("round takes a number, and from 0 to %d digits", mostDigits)
	}
	rounded, _ := new(big.Rat).SetString(number.FloatString(int(places)))
	return fromRat(rounded)
}

// isWhole reports whether a float is an integer that it holds exactly.
func isWhole(number float64) bool { return number == math.Trunc(number) && math.Abs(number) <= 1<<53 }
