package openai

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"agentforge/shared/fault"
	"agentforge/shared/model"
)

// Moderate implements model.Moderator.
func (e Responses) Moderate(ctx context.Context, name, text string) ([]string, error) {
	return Endpoint(e).Moderate(ctx, name, text)
}

// Moderate implements model.Moderator.
func (e Endpoint) Moderate(ctx context.Context, name, text string) ([]string, error) {
	const piecesInRequest = 16
	service, flagged := sdk.NewModerationService(options(model.Endpoint(e))...), []string{}
	for pieces := range slices.Chunk(piecesOf(text), piecesInRequest) {
		var answer *http.Response
		parameters := sdk.ModerationNewParams{Model: name, Input: sdk.ModerationNewParamsInputUnion{OfStringArray: pieces}}
		response, err := service.New(ctx, parameters, option.WithResponseInto(&answer))
		if err != nil {
			return nil, classify(err, answer)
		}
		if response == nil || len(response.Results) != len(pieces) || slices.ContainsFunc(response.Results, lacksVerdict) {
			return nil, fault.New(fault.Fatal, "model_rejected", "the server's answer is not that of a moderation endpoint")
		}
		for _, result := range response.Results {
			flagged = append(flagged, categoriesOf(result)...)
		}
	}
	slices.Sort(flagged)
	return slices.Compact(flagged), nil
}

func lacksVerdict(result sdk.Moderation) bool { return !result.JSON.Flagged.Valid() }

// categoriesOf reads them by name, so that one that is newer than the SDK counts too.
func categoriesOf(result sdk.Moderation) (flagged []string) {
	var categories map[string]bool
	_ = json.Unmarshal([]byte(result.Categories.RawJSON()), &categories) // without any, flagged decides
	for name, applies := range categories {
		if applies {
			flagged = append(flagged, name)
		}
	}
	if flagged == nil && result.Flagged {
		return []string{"other"}
	}
	return flagged
}

// piecesOf cuts a text so that none is too long for the model. They overlap, so that each sentence is whole in one.
func piecesOf(text string) (pieces []string) {
	const size, overlap = 16_000, 500
	for ; len(text) > size; text = text[size-overlap:] {
		pieces = append(pieces, strings.ToValidUTF8(text[:size], ""))
	}
	return append(pieces, strings.ToValidUTF8(text, ""))
}
