package providers_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/model"
)

const awsKey = "AKIA" + "IOSFODNN7EXAMPLE"

func TestAConversationGoesOnAfterASignedTurnIsRedacted(t *testing.T) {
	forEach(t, thinkers, func(t *testing.T, name string) {
		leaking := turn{Thinking: "It is " + awsKey, Calls: []call{{Name: lookup, Arguments: `{"data":"` + awsKey + `"}`}}}
		c := startLoop(t, name, looking, leaking, looking, turn{Text: "Done."})
		for range 3 {
			reply := c.ask()
			*reply = *reply.Redacted(nil).(*model.Reply)
		}
		require.Equal(t, "Done.", c.ask().Text)
		require.NotContains(t, c.seen().Body, awsKey)
	})
}

func TestAnOpaqueFieldIsKeptWhateverItLooksLike(t *testing.T) {
	reply := &model.Reply{Text: "Hello", Native: []byte(`[{"z": 1, "signature": "` + awsKey + `"}]`)}
	require.Equal(t, reply, reply.Redacted(nil))
}
