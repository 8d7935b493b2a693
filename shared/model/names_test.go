package model_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/model"
)

func TestToolNamesArePortableAndDistinct(t *testing.T) {
	long := strings.Repeat("x", 67)
	seen := map[string]bool{}
	for _, tool := range [][2]string{
		{"crm", "lookup"}, {"erp", "lookup"}, {"crm", "a.b"}, {"crm", "a_b"}, {"a__b", "c"}, {"a", "b__c"}, {"a_", "b"}, {"a", "_b"},
		{"crm", long + "1"}, {"crm", long + "2"}, {"crm", "größe"}, {"3d", "print"}, {"_3d", "print"}, {"-", "x"},
	} {
		name := model.ToolName(tool[0], tool[1])
		require.Regexp(t, `^[A-Za-z_][A-Za-z0-9_-]{0,63}$`, name)
		require.False(t, seen[name], name)
		seen[name] = true
	}
	require.True(t, seen["crm__lookup"])
}
