package nodes

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAKeywordIsAWholeWordInAnyCase(t *testing.T) {
	router := Router{Conditions: []Route{{Name: "found", Keywords: []string{"bug", "not  working", "C++", "Übergabe", "返金"}}}}
	for text, want := range map[string]string{
		"A BUG!": "bug", "debugging": "", "debug this bug": "bug", "bugé": "", "it is not\n\tworking": "not  working",
		"c++20": "C++", "abc++": "", "die übergabe": "Übergabe", "今すぐ返金して": "返金", "这是bug吗": "bug", "": "",
	} {
		_, keyword := router.ByKeyword(text)
		assert.Equal(t, want, keyword, text)
	}
}
