package money_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/money"
)

func TestAmountsAreExact(t *testing.T) {
	for text, want := range map[string]string{"0": "$0.00", "0.5": "$0.50", "10": "$10.00", "1e-7": "$0.0000001", "0.0000000001": "$0.000000001"} {
		amount, err := money.Parse(text)
		require.NoError(t, err)
		require.Equal(t, want, amount.String())
	}
	for _, text := range []string{"", "-1", "ten", "1e999999999", "1e10"} {
		_, err := money.Parse(text)
		require.Error(t, err, text)
	}
	perMillion, _ := money.Parse("0.15")
	require.Equal(t, "0.00015", perMillion.ForTokens(1000).Decimal())
	require.Equal(t, money.USD(1), money.USD(1).ForTokens(1), "a part of a nano-dollar is rounded up")
}
