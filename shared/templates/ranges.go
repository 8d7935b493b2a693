package templates

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"agentforge/shared/fault"
	"agentforge/shared/finding"
)

// SplitRef splits NAME@RANGE. Without a range, wanted is "".
func SplitRef(ref string) (name, wanted string) {
	name, wanted, _ = strings.Cut(ref, "@")
	return name, wanted
}

// IsExact reports whether a range is one version.
func IsExact(wanted string) bool {
	_, err := semver.StrictNewVersion(wanted)
	return err == nil
}

// semantic cannot fail, since Open takes no other version.
func (r Release) semantic() *semver.Version { return semver.MustParse(r.Version) }

func newestFirst(a, b Release) int { return b.semantic().Compare(a.semantic()) }

// choose returns the newest published release in a range, or else the newest deprecated one. Releases are newest first.
func choose(name, wanted string, releases []Release) (Release, error) {
	if wanted == "latest" {
		wanted = ""
	}
	within, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return Release{}, fault.New(fault.Validation, "invalid_range", "%q is not a version or a range, such as 1.2.0, ^1.2 or \">=1.2 <3\"", wanted)
	}
	if len(releases) == 0 {
		return Release{}, unknown(name)
	}
	for _, status := range []Status{Published, Deprecated} {
		if i := slices.IndexFunc(releases, func(r Release) bool { return r.Status == status && within.Check(r.semantic()) }); i >= 0 {
			return releases[i], nil
		}
	}
	var known []string
	for _, r := range releases[:min(len(releases), 10)] {
		known = append(known, fmt.Sprintf("%s (%s)", r.Version, r.Status))
	}
	return Release{}, notFound("no published version of %s is in the range %s: it has %s", name, within, strings.Join(known, ", "))
}

func unknown(name string) error {
	if meant, near := finding.Nearest(name, slices.Sorted(maps.Keys(builtIns()))); near {
		return notFound("there is no template %q, but there is %q", name, meant)
	}
	return notFound("there is no template %q", name)
}

func notFound(format string, args ...any) error {
	return fault.New(fault.Validation, "not_found", format, args...)
}
