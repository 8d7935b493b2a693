// Package secretsmanager keeps secrets in AWS Secrets Manager.
package secretsmanager

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"github.com/hashicorp/golang-lru/v2/expirable"
)

// cacheFor is how long a changed secret may still be used.
const cacheFor = 30 * time.Second

// Store implements secret.Store.
type Store struct {
	client *sdk.Client
	prefix string
	cache  *expirable.LRU[string, string]
}

// New returns a store that keeps a workspace's secret as PREFIX + WORKSPACE/NAME.
func New(config aws.Config, prefix string) *Store {
	return &Store{sdk.NewFromConfig(config), prefix, expirable.NewLRU[string, string](1024, nil, cacheFor)}
}

// Read returns the secret with the given name or ARN, or "" if there is none.
// That answer is not cached, so a secret works as soon as it is first set.
func (s *Store) Read(ctx context.Context, id string) (string, error) {
	if value, cached := s.cache.Get(id); cached {
		return value, nil
	}
	found, err := s.client.GetSecretValue(ctx, &sdk.GetSecretValueInput{SecretId: &id})
	if isGone(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	s.cache.Add(id, aws.ToString(found.SecretString))
	return aws.ToString(found.SecretString), nil
}

// Secret implements secret.Source.
func (s *Store) Secret(ctx context.Context, workspace, name string) (string, error) {
	return s.Read(ctx, s.prefix+workspace+"/"+name)
}

// SetSecret implements secret.Store.
func (s *Store) SetSecret(ctx context.Context, workspace, name, value string) error {
	id := s.prefix + workspace + "/" + name
	defer s.cache.Remove(id)
	_, err := s.client.CreateSecret(ctx, &sdk.CreateSecretInput{Name: &id, SecretString: &value})
	if _, exists := errors.AsType[*types.ResourceExistsException](err); !exists && !isBeingDeleted(err) {
		return err
	}
	put := &sdk.PutSecretValueInput{SecretId: &id, SecretString: &value}
	if _, err = s.client.PutSecretValue(ctx, put); !isBeingDeleted(err) {
		return err
	}
	if _, err = s.client.RestoreSecret(ctx, &sdk.RestoreSecretInput{SecretId: &id}); err == nil {
		_, err = s.client.PutSecretValue(ctx, put)
	}
	return err
}

// DeleteSecret implements secret.Store. The secret cannot be read from now on. It is not deleted by
// force, which would keep its name from being used again for an unknown time.
func (s *Store) DeleteSecret(ctx context.Context, workspace, name string) error {
	const shortestRecovery = 7
	id := s.prefix + workspace + "/" + name
	defer s.cache.Remove(id)
	if _, err := s.client.DeleteSecret(ctx, &sdk.DeleteSecretInput{SecretId: &id, RecoveryWindowInDays: aws.Int64(shortestRecovery)}); !isGone(err) {
		return err
	}
	return nil
}

func isBeingDeleted(err error) bool {
	_, is := errors.AsType[*types.InvalidRequestException](err)
	return is
}

func isGone(err error) bool {
	_, missing := errors.AsType[*types.ResourceNotFoundException](err)
	return missing || isBeingDeleted(err)
}
