package anthropic

import (
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"agentforge/shared/model"
	"agentforge/shared/workspace"
)

// leastBudget is the smallest thinking budget. It must also be below max_tokens.
const leastBudget = 1024

func thinking(request model.Request, dialogue []model.Message) (config sdk.ThinkingConfigParamUnion, effort sdk.OutputConfigEffort) {
	traits, level := request.Traits(), request.Reasoning.Level()
	switch {
	case level == "" || traits.Thinking == workspace.NoThinking:
	case level == "none" && !traits.ThinksByDefault:
	case level == "none" && traits.LeastEffort == "disabled":
		config.OfDisabled = new(sdk.NewThinkingConfigDisabledParam())
	case level == "none" && traits.LeastEffort == "between_tools":
		config.OfBetweenTools = new(sdk.NewThinkingConfigBetweenToolsParam())
	case traits.Thinking == workspace.ByEffort && traits.Family == workspace.Claude:
		config.OfAdaptive = &sdk.ThinkingConfigAdaptiveParam{Display: sdk.ThinkingConfigAdaptiveDisplaySummarized}
		effort = sdk.OutputConfigEffort(request.Reasoning.LevelFrom("low"))
	case request.MaxTokens > leastBudget && mayThink(dialogue):
		config.OfEnabled = &sdk.ThinkingConfigEnabledParam{BudgetTokens: max(request.Reasoning.BudgetWithin(request.MaxTokens), leastBudget)}
	}
	return config, effort
}

// mayThink reports whether thinking with a budget can be on. A loop of tool calls is one
// turn, which must open with the model's own thinking, so it cannot be turned on midway.
func mayThink(dialogue []model.Message) bool {
	var opening *model.Reply
	inLoop := false
	for _, message := range slices.Backward(dialogue) {
		if message.Reply != nil && len(message.Reply.ToolCalls) == 0 || message.Reply == nil && message.ToolCallID == "" && inLoop {
			break
		}
		if inLoop = message.Reply != nil; inLoop {
			if opening = message.Reply; opening.Native == nil {
				return false
			}
		}
	}
	if opening == nil {
		return true
	}
	var blocks []struct{ Type string }
	return json.Unmarshal(opening.Native, &blocks) == nil && len(blocks) > 0 && strings.HasSuffix(blocks[0].Type, "thinking")
}
