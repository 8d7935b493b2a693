package model

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

const longestToolName = 64

var (
	unportable    = regexp.MustCompile(`[^A-Za-z0-9_-]`)
	portableStart = regexp.MustCompile(`^[A-Za-z_]`)
)

// ToolName is a name for a server's tool that every provider accepts. Where
// the two names cannot be read back from it, a hash keeps it apart from others.
func ToolName(server, tool string) string {
	const hashed = 55
	name := server + "__" + tool
	if name == portableName(name) && strings.Index(name, "__") == len(server) {
		return name
	}
	name = portableName(name)
	hash := sha256.Sum256([]byte(server + "." + tool))
	return fmt.Sprintf("%s_%x", name[:min(len(name), hashed)], hash[:4])
}

func portableName(name string) string {
	if name = unportable.ReplaceAllString(name, "_"); !portableStart.MatchString(name) {
		name = "_" + name
	}
	return name[:min(len(name), longestToolName)]
}
