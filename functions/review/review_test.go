package review

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/templates"
)

func TestMain(m *testing.M) {
	ServeIfChild(func(context.Context, templates.Files) (*templates.Review, error) { select {} })
	os.Exit(m.Run())
}

func TestATemplateIsNotBlamedForTimeLostToWaiting(t *testing.T) {
	request, err := jsonvalue.Encode(templates.ReviewRequest{TimeLimit: 300 * time.Millisecond})
	require.NoError(t, err)
	answer, err := Handler{}.Invoke(t.Context(), request)
	require.NoError(t, err)
	require.Contains(t, string(answer), "it took more than")

	for range cap(turns) {
		turns <- struct{}{}
	}
	go func() {
		time.Sleep(100 * time.Millisecond) // the time that is lost
		<-turns
	}()
	t.Cleanup(func() { <-turns })
	_, err = Handler{}.Invoke(t.Context(), request)
	require.ErrorIs(t, err, errBusy)
}
