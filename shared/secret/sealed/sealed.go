// Package sealed keeps secrets in the table, encrypted, for a runtime with no secrets service.
package sealed

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"fmt"

	"agentforge/shared/secret"
	"agentforge/shared/store"
)

// Store implements secret.Store.
type Store struct {
	table    store.Table
	cipher   cipher.AEAD
	fallback secret.Source
}

// New returns a store under a key of 32 bytes. A secret that was never set comes from fallback.
func New(table store.Table, key []byte, fallback secret.Source) (*Store, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	return &Store{table, sealer, fallback}, err
}

func keyOf(workspace, name string) store.Key {
	return store.Key{Partition: store.Partition(workspace, "secrets"), Sort: name}
}

// Secret implements secret.Source.
func (s *Store) Secret(ctx context.Context, workspace, name string) (string, error) {
	sealed, err := store.Read[[]byte](ctx, store.NewSession(s.table), keyOf(workspace, name))
	if err != nil {
		return "", err
	}
	if sealed == nil {
		return s.fallback.Secret(ctx, workspace, name)
	}
	value, err := s.cipher.Open(nil, nil, *sealed, []byte(workspace+"/"+name))
	if err != nil {
		return "", fmt.Errorf("the secret %s was stored under another key; set it again", name)
	}
	return string(value), nil
}

// SetSecret implements secret.Store.
func (s *Store) SetSecret(ctx context.Context, workspace, name, value string) error {
	return store.NewSession(s.table).Update(ctx, func(tx *store.Tx) error {
		tx.Overwrite(keyOf(workspace, name), s.cipher.Seal(nil, nil, []byte(value), []byte(workspace+"/"+name)))
		return nil
	})
}

// DeleteSecret implements secret.Store.
func (s *Store) DeleteSecret(ctx context.Context, workspace, name string) error {
	return store.NewSession(s.table).Update(ctx, func(tx *store.Tx) error {
		tx.Delete(keyOf(workspace, name))
		return nil
	})
}
