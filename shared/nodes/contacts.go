package nodes

import (
	"cmp"
	"fmt"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/workspace"
)

// The channels by which people are told.
const (
	ChannelEmail   = "email"
	ChannelSlack   = "slack"
	ChannelWebhook = "webhook"
)

// Contact is someone whom a node may turn to.
type Contact struct {
	At          finding.Position
	ID          string `json:"contact_id" required:"name the contact, or give an email address" doc:"The contact's name, or an email address."`
	Channel     string `json:"channel" enum:"email,slack,webhook" default:"email" doc:"How the contact is told."`
	Email       string `json:"email" doc:"The address, if contact_id is none."`
	Description string `json:"description" doc:"Tells the model when to turn to this contact."`
}

// UnmarshalNode reads an email address, or the long form.
func (c *Contact) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if *c = (Contact{At: node.At, ID: node.Text}); !node.IsScalar() {
		d.Fields(key, node, c)
	}
	c.Channel = cmp.Or(c.Channel, ChannelEmail)
}

// AudienceOf is who is told when the contacts are turned to.
func AudienceOf(contacts ...Contact) (audience workspace.Audience) {
	for _, contact := range contacts {
		if !slices.Contains(audience.Channels, contact.Channel) {
			audience.Channels = append(audience.Channels, contact.Channel)
		}
		if contact.Channel == ChannelEmail {
			audience.Recipients = append(audience.Recipients, cmp.Or(contact.Email, contact.ID))
		}
	}
	return audience
}

// CheckContacts checks a node's contacts.
func CheckContacts(c Check, contacts []Contact) {
	for i, contact := range contacts {
		checkAudience(c, contact.At, AudienceOf(contact))
		if slices.ContainsFunc(contacts[:i], func(earlier Contact) bool { return earlier.ID == contact.ID }) {
			c.Error(contact.At, "invalid_value", fmt.Sprintf("there are two contacts called %q", contact.ID), "remove one")
		}
	}
}

func checkAudience(c Check, at finding.Position, audience workspace.Audience) {
	const most = 50
	for _, recipient := range audience.Recipients {
		if !workspace.ValidAddress(recipient) && (audience.Channels == nil || slices.Contains(audience.Channels, ChannelEmail)) {
			c.Error(at, "invalid_value", fmt.Sprintf("%q is not an email address", recipient), "write one bare address, such as lead@example.com")
		}
	}
	if len(audience.Recipients) > most {
		c.Error(at, "too_large", fmt.Sprintf("there are more than %d recipients", most), "use a mailing list")
	}
	set := map[string]bool{ChannelSlack: c.Catalogue.Notifications.Slack != nil, ChannelWebhook: c.Catalogue.Notifications.Webhook != nil}
	for _, channel := range audience.Channels {
		if channel == ChannelEmail && len(audience.Recipients) == 0 {
			c.Warn(at, "nobody_told", "the channel email has no recipients", "list them")
		} else if channel != ChannelEmail && channel != "" && !set[channel] {
			c.Warn(at, "nobody_told", fmt.Sprintf("the channel %s is not set up", channel), "add it under notifications in "+workspace.FileName)
		}
	}
}
