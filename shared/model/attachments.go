package model

import (
	"encoding/base64"
	"slices"
	"strings"

	"agentforge/shared/fault"
)

// The media types that can be attached.
const (
	PDF  = "application/pdf"
	PNG  = "image/png"
	JPEG = "image/jpeg"
	GIF  = "image/gif"
	WebP = "image/webp"
)

// Attachment is a file that is sent inline.
type Attachment struct {
	Name, MediaType string
	Data            []byte
	// Pages is a PDF's length, which bounds its cost.
	Pages int
}

// DataURL is the file as a data: URL.
func (a Attachment) DataURL() string {
	return "data:" + a.MediaType + ";base64," + base64.StdEncoding.EncodeToString(a.Data)
}

// CheckAttachments fails if the request has a file of none of the given types.
func (r Request) CheckAttachments(taken ...string) error {
	for _, message := range r.Messages {
		for _, attachment := range message.Attachments {
			if !slices.Contains(taken, attachment.MediaType) {
				return fault.New(fault.Fatal, "unsupported_attachment", "%s cannot read %q, which is %s; it takes %s",
					r.Name(), attachment.Name, attachment.MediaType, strings.Join(taken, ", "))
			}
		}
	}
	return nil
}
