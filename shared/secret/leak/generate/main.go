// Command generate writes gitleaks.go and gitleaks.LICENSE from a pinned release of gitleaks.
// It is a module of its own, so that the product does not depend on what it reads.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/format"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const (
	release  = "github.com/zricethezav/gitleaks/v8@v8.30.1"
	checksum = "h1:PmEvCfVI7ti9dV3s5aMZUY7sS2GxRvG3yzih7E+cS3w="

	// nearAWord marks a rule that takes any string after a vendor's name. That suits source code, but not prose or hashes.
	nearAWord = `[\w.-]{0,50}?`
	// inCode ends many rules. In prose a comma or a bracket may follow a key too, so the scanner looks for the end itself.
	inCode = `(?:[\x60'"\s;]|\\[nr]|$)`
)

// leftOut are rules that rules.go has in another form, or that find what is public.
var leftOut = []string{"private-key", "curl-auth-header", "curl-auth-user", "sidekiq-sensitive-url", "flutterwave-public-key", "twilio-api-key"}

// narrowed drops the alternatives that match a commit id, a field of an object, any base64, or the escapes of JSON.
var narrowed = strings.NewReplacer(`|[a-fA-F0-9]{40})`, `)`, `|s\.(?i:[a-z0-9]{24})`, ``, `EAAA|`, ``, `\/\\_-`, `\/_-`, inCode, ``)

type rule struct {
	ID, Regex, Path string
	Entropy         any
}

func main() {
	var module struct{ Dir, Sum string }
	must(json.Unmarshal(get(exec.Command("go", "mod", "download", "-json", release).Output()), &module))
	if module.Sum != checksum {
		log.Fatalf("%s has the checksum %s", release, module.Sum)
	}
	var config struct{ Rules []rule }
	must(toml.Unmarshal(get(os.ReadFile(filepath.Join(module.Dir, "config", "gitleaks.toml"))), &config))

	var out bytes.Buffer
	fmt.Fprintf(&out, "// Code generated from %s. DO NOT EDIT.\n// The patterns are under the MIT licence in gitleaks.LICENSE.\n\n", release)
	fmt.Fprintf(&out, "package leak\n\nvar gitleaksRules = []rule{\n")
	for _, r := range config.Rules {
		if r.Path != "" || strings.Contains(r.Regex, nearAWord) || slices.Contains(leftOut, r.ID) {
			continue
		}
		pattern := named.ReplaceAllString(narrowed.Replace(r.Regex), "(")
		starts, _ := prefixes(get(syntax.Parse(pattern, syntax.Perl)))
		if slices.ContainsFunc(starts, func(start string) bool { return len(start) < 2 }) {
			log.Printf("left out, since it starts with no fixed text: %s", r.ID)
			continue
		}
		if r.Entropy == nil {
			r.Entropy = 0
		}
		slices.Sort(starts)
		fmt.Fprintf(&out, "{kind: %q, starts: %q, entropy: %v, pattern: %#q},\n", kind(r.ID), strings.Join(slices.Compact(starts), " "), r.Entropy, pattern)
	}
	out.WriteString("}\n")
	must(os.WriteFile("../gitleaks.go", get(format.Source(out.Bytes())), 0o644))
	must(os.WriteFile("../gitleaks.LICENSE", get(os.ReadFile(filepath.Join(module.Dir, "LICENSE"))), 0o644))
}

var named = regexp.MustCompile(`\(\?P<\w+>`)

// prefixes lists the texts, in lower case, of which every match starts with one. They are whole if nothing else can follow.
func prefixes(re *syntax.Regexp) (starts []string, whole bool) {
	switch re.Op {
	case syntax.OpLiteral:
		return []string{strings.ToLower(string(re.Rune))}, true
	case syntax.OpWordBoundary, syntax.OpEmptyMatch:
		return []string{""}, true
	case syntax.OpCapture:
		return prefixes(re.Sub[0])
	case syntax.OpQuest:
		starts, whole = prefixes(re.Sub[0])
		return append(starts, ""), whole
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			for r := re.Rune[i]; r <= re.Rune[i+1]; r++ {
				if starts = append(starts, strings.ToLower(string(r))); len(starts) > 4 {
					return []string{""}, false
				}
			}
		}
		return starts, true
	case syntax.OpAlternate:
		whole = true
		for _, sub := range re.Sub {
			more, all := prefixes(sub)
			starts, whole = append(starts, more...), whole && all
		}
		return starts, whole
	case syntax.OpConcat:
		starts = []string{""}
		for _, sub := range re.Sub {
			tails, all := prefixes(sub)
			if len(tails) > 8 {
				return starts, false
			}
			var longer []string
			for _, start := range starts {
				for _, tail := range tails {
					longer = append(longer, start+tail)
				}
			}
			if starts = longer; !all {
				return starts, false
			}
		}
		return starts, true
	}
	return []string{""}, false
}

var spelling = map[string]string{
	"api": "API", "aws": "AWS", "gcp": "Google", "github": "GitHub", "gitlab": "GitLab", "openai": "OpenAI", "jwt": "JSON web token",
	"pat": "personal access token", "oauth": "OAuth", "url": "URL", "npm": "npm", "pypi": "PyPI", "1password": "1Password",
	"ptt": "trigger token", "rrt": "registration token", "personnal": "personal", "base64": "in base64", "ca": "CA",
}

// kind turns a rule's id into words.
func kind(id string) string {
	words := strings.Split(id, "-")
	for i, word := range words {
		if spelt, ok := spelling[word]; ok {
			words[i] = spelt
		} else if i == 0 {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	if strings.ContainsAny(words[0][:1], "AEIOUn") {
		return "an " + strings.Join(words, " ")
	}
	return "a " + strings.Join(words, " ")
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}
