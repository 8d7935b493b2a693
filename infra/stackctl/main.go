// Command stackctl is what the Makefile's targets for LocalStack and AWS run. It works in the root of the checkout.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/spf13/cobra"

	"agentforge/infra/stack"
)

func main() {
	var l local
	root := &cobra.Command{Use: "stackctl", SilenceUsage: true}
	root.PersistentFlags().StringVar(&l.name, "stack", "agentforge", "the stack's name")
	root.PersistentFlags().IntVar(&l.port, "port", 4566, "LocalStack's port")
	root.PersistentFlags().BoolVar(&l.docker, "docker", false, "run LocalStack with Docker, not in host mode")
	add := func(use, short string, args int, run func(context.Context, []string) error) {
		root.AddCommand(&cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(args), RunE: func(c *cobra.Command, args []string) error {
			return run(c.Context(), args)
		}})
	}
	onAWS := func(run func(context.Context, stack.Stack) error) func(context.Context, []string) error {
		return func(ctx context.Context, _ []string) error {
			loaded, err := config.LoadDefaultConfig(ctx)
			if err != nil {
				return err
			}
			return run(ctx, stack.Stack{Config: loaded, Name: l.name})
		}
	}
	add("up", "Start LocalStack, and deploy the stack to it", 0, l.up)
	add("down", "Stop LocalStack", 0, l.down)
	add("invoke FUNCTION", "Call a function on LocalStack with its sample event", 1, l.invoke)
	add("info", "Say how to reach the stack on AWS", 0, onAWS(info))
	add("remove", "Delete the stack on AWS, and its state machines", 0, onAWS(remove))
	if root.Execute() != nil {
		os.Exit(1)
	}
}

func info(ctx context.Context, s stack.Stack) error {
	outputs, err := s.Outputs(ctx)
	if err == nil {
		fmt.Printf("AgentForge is at %s\nThe first owner's key is in Secrets Manager, as %s\n\n"+
			"export AGENTFORGE_URL=%[1]s\n"+
			"export AGENTFORGE_API_KEY=$(aws secretsmanager get-secret-value --secret-id %[2]s --query SecretString --output text)\n",
			outputs["Url"], outputs["OwnerKeySecret"])
	}
	return err
}

func remove(ctx context.Context, s stack.Stack) error {
	outputs, absent := s.Outputs(ctx)
	if machines, err := s.Machines(ctx); absent != nil && len(machines) == 0 {
		return fmt.Errorf("in %s: %w", s.Config.Region, cmp.Or(err, absent))
	}
	if err := s.Remove(ctx); err != nil {
		return err
	}
	fmt.Printf("The stack %s and its state machines are deleted.\n", s.Name)
	if outputs != nil {
		fmt.Printf("Kept: the table %s, the bucket %s, and the secrets under agentforge/%s/.\n", outputs["TableName"], outputs["BucketName"], s.Name)
	}
	return nil
}
