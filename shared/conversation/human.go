package conversation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/step"
	"agentforge/shared/tools/toolport"
)

const (
	actionAnswer  = "answer"
	actionDecline = "decline"
)

// humanTool is the tool with which a model asks the node's contacts.
func humanTool(contacts []nodes.Contact) model.Tool {
	description, choice := []string{"Ask a person, and wait for the answer. Use it only for what you cannot find out or decide yourself."}, ""
	if len(contacts) > 1 {
		var ids []string
		for _, contact := range contacts {
			ids, description = append(ids, contact.ID), append(description, strings.TrimSuffix(fmt.Sprintf("- %s: %s", contact.ID, contact.Description), ": "))
		}
		choice = `,"contact":{"type":"string","description":"Whom to ask. Leave it out to ask them all.","enum":` + jsonvalue.Text(ids) + "}"
	}
	return model.Tool{
		Name: nodes.AskHumanTool, Description: strings.Join(description, "\n"),
		Parameters: []byte(`{"type":"object","required":["question"],"properties":{"question":{"type":"string"}` + choice + "}}"),
	}
}

// humanQuestion lets a model choose among the node's contacts, and reach nobody else.
func (c *Conversation) humanQuestion(name string, arguments map[string]any) (step.Question, error) {
	text, _ := arguments["question"].(string)
	contacts := c.Step.Node.Contacts()
	if arguments["contact"] != nil {
		contacts = slices.DeleteFunc(contacts, func(contact nodes.Contact) bool { return contact.ID != arguments["contact"] })
	}
	if strings.TrimSpace(text) == "" || (arguments["contact"] != nil && len(contacts) == 0) {
		return step.Question{}, fault.New(fault.Validation, toolport.InvalidArguments, "give a question, and no contact but those that are listed")
	}
	return step.Question{
		Name: fmt.Sprintf("%s-%.16s", name, jsonvalue.Hash(arguments)), Reason: runs.ReasonQuestion, Message: text, Audience: new(nodes.AudienceOf(contacts...)),
		Actions: []runs.Action{{Value: actionAnswer, Label: "Answer", RequiresInput: true}, {Value: actionDecline, Label: "Decline"}},
		Show:    func(context.Context) (any, error) { return map[string]any{"asked_by": c.Step.ID.Label()}, nil },
	}, nil
}

func (c *Conversation) askHuman(ctx context.Context, name string, arguments map[string]any) (toolport.Result, error) {
	question, err := c.humanQuestion(name, arguments)
	if err != nil {
		return toolport.Result{}, err
	}
	answer, err := c.Step.Await(ctx, question)
	switch {
	case err != nil:
		return toolport.Result{}, err
	case answer.Action == actionDecline:
		return toolport.Result{Text: Paragraphs("The person declined to answer.", answer.Comment)}, nil
	case answer.Input != nil:
		return toolport.Result{Text: Paragraphs(answer.Comment, jsonvalue.Text(answer.Input))}, nil
	}
	return toolport.Result{Text: answer.Comment}, nil
}
