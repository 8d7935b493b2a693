package model

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

var unportable = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// ToolName is a name for a server's tool that every provider accepts. Where
// the two names cannot be read back from it, a hash keeps it apart from others.
func ToolName(server, tool string) string {
	const longest, hashed = 64, 55
	name := server + "__" + tool
	if len(name) <= longest && !unportable.MatchString(name) && strings.Index(name, "__") == len(server) {
		return name
	}
	name = unportable.ReplaceAllString(name, "_")
	hash := sha256.Sum256([]byte(server + "." + tool))
	return fmt.Sprintf("%s_%x", name[:min(len(name), hashed)], hash[:4])
}
