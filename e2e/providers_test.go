package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentforge/shared/model/modeltest"
)

// withProviders serves the three providers from one script, on a server that refuses what they would.
func (s *stack) withProviders(script modeltest.Script) *modeltest.Server {
	server := modeltest.NewServer(script)
	s.t.Cleanup(func() {
		server.Close()
		require.Empty(s.t, server.Refusals())
	})
	s.configure(s.tools.config() + fmt.Sprintf("providers: {openai: {api: responses, base_url: %q, api_key: \"{{secret.OPENAI_API_KEY}}\"}}", server.BaseURL(modeltest.Responses)))
	s.setSecret("ANTHROPIC_API_KEY", "anthropic-key-0123")
	s.setSecret("ANTHROPIC_BASE_URL", server.BaseURL(modeltest.Anthropic))
	s.setSecret("GEMINI_API_KEY", "gemini-key-0123")
	s.setSecret("GOOGLE_GEMINI_BASE_URL", server.BaseURL(modeltest.Google))
	return server
}

func agentOn(model, settings string) string {
	return strings.Replace(oneAgent(settings), "openai/gpt-4o", model, 1)
}

// The second turn is sent by another invocation, from the journal, since the tool's outcome makes the run wait in between.
func TestEachProviderGetsItsThinkingBackAfterAResume(t *testing.T) {
	t.Parallel()
	for model, cost := range map[string]string{
		// Twice 400 fresh and 600 cached tokens of input, and 100 of output that include 60 of reasoning.
		"openai/gpt-5.2": "0.00441", "anthropic/claude-sonnet-4-6": "0.00576", "gemini/gemini-3-flash-preview": "0.00106",
	} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			s, used := newStack(t), modeltest.Usage{Input: 1000, Cached: 600, Output: 100, Reasoning: 60}
			server := s.withProviders(func(_ int, seen modeltest.Request) modeltest.Turn {
				if seen.Last().Role == "tool" {
					return modeltest.Turn{Text: `{"found": true}`, Thinking: "That settles it", Usage: used}
				}
				dotted := seen.Tools[len(seen.Tools)-1]
				return modeltest.Turn{Thinking: "I should look", HiddenThinking: true, Calls: []modeltest.Call{{Name: dotted, Arguments: `{"id": 1}`}}, Usage: used}
			})
			s.hangFirst("orders.find")
			r := s.run(agentOn(model, "reasoning: true, timeout_seconds: 3, tools: [shop.look, shop.orders.find], output_schema: {type: object, properties: {found: {type: boolean}}}"), object{})
			r.waitsAt(t, "paused", "ask:outcome_unknown")
			s.restart()
			r = s.respond(r, "ask", object{"action": "result", "input": object{"order": 1}})
			r.completedWith(t, `{"found": true}`)
			require.Len(t, server.Requests(), 2)
			require.Contains(t, server.Requests()[0].System, "Rely only on the context")
			require.Equal(t, []any{2000, 200, cost}, []any{r.Usage.Input, r.Usage.Output, r.Usage.Cost.String()})

			trace := s.trace(r, "ask", 1, "")
			require.Equal(t, []string{"I should look", "That settles it"}, []string{trace.Calls[1].Result.Reasoning, trace.Calls[3].Result.Reasoning})
			require.NotContains(t, trace.raw, `"native"`)
		})
	}
}

func TestAFallbackTakesOverInMidConversation(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	look := modeltest.Turn{Thinking: "Look first", Calls: []modeltest.Call{{Name: "shop__look", Arguments: "{}"}}}
	server := s.withProviders(modeltest.Says(
		look,
		modeltest.Turn{Error: &modeltest.Error{Status: 529, RetryAfter: time.Second}},
		modeltest.Turn{Error: &modeltest.Error{Status: 429, QuotaSpent: true}},
		look,
		modeltest.Turn{Stop: modeltest.Malformed},
		modeltest.Turn{Text: "Done"},
	))
	r := s.run(agentOn("anthropic/claude-sonnet-4-6", "fallback_model: google/gemini-3-flash-preview, reasoning: low, tools: [shop.look]"), object{})
	r.completedWith(t, `{"text": "Done"}`)
	var apis []string
	for _, request := range server.Requests() {
		apis = append(apis, request.API)
	}
	require.Equal(t, []string{"anthropic", "anthropic", "anthropic", "google", "google", "google"}, apis, "a spent quota is not retried")
}

const onePagePDF = "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n" +
	"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>endobj\nxref\n0 4\n0000000000 65535 f \n0000000009 00000 n \n0000000052 00000 n \n0000000101 00000 n \n" +
	"trailer<</Size 4/Root 1 0 R>>\nstartxref\n160\n%%EOF\n"

func TestFilesAreUploadedAndAttached(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	server := s.withProviders(modeltest.Says(modeltest.Turn{Text: "Seen"}))
	upload := func(path, body string, headers ...string) string {
		var file struct{ ID string }
		s.post(path, body, append([]string{"Content-Type", "application/octet-stream"}, headers...)...).into(t, http.StatusCreated, &file)
		return file.ID
	}
	var picture, form bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	writer := multipart.NewWriter(&form)
	part, err := writer.CreateFormFile("file", "notes.txt")
	require.NoError(t, err)
	_, _ = part.Write([]byte("Pay by Friday"))
	require.NoError(t, writer.Close())
	ids := []string{upload("/files?name=a.pdf", onePagePDF), upload("/files", picture.String()), upload("/files", form.String(), "Content-Type", writer.FormDataContentType())}

	definition := func(model, limits string) string {
		return strings.Replace(agentOn(model, `attachments: "{{input.files}}"`), "in: {type: input}",
			"in: {type: input, schema: {properties: {files: {type: array, items: {type: string, format: file}}}}}", 1) + limits
	}
	for i, model := range []string{"openai/gpt-4o", "anthropic/claude-sonnet-4-6", "google/gemini-2.5-flash"} {
		s.run(definition(model, ""), object{"files": ids}).completedWith(t, `{"text": "Seen"}`)
		sent := server.Requests()[i].Last()
		require.Equal(t, []string{"application/pdf", "image/png"}, sent.Attachments, model)
		require.Contains(t, sent.Text, "The file \"notes.txt\":\nPay by Friday")
	}
	s.run(definition("openai/gpt-4o", "limits: {max_cost_usd: 0.01}"), object{"files": ids}).waitsAt(t, "paused", "ask:budget")
	s.run(definition("openai/gpt-4o", ""), object{"files": []string{upload("/files", "%PDF-1.4 cut")}}).failedWith(t, "ask", "invalid_attachment", "PDF")

	version := s.push(named(definition("openai/gpt-4o", "")))
	detail := s.post("/workflows/test/executions", object{"version": version, "input": object{"files": []string{"a.pdf"}}}).problem(t, 422, "invalid_input")
	require.Contains(t, detail, "not uploaded")
	s.get("/files/"+ids[0], "Authorization", "Bearer "+s.strangerKey).problem(t, http.StatusNotFound, "not_found")
}
