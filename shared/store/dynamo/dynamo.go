// Package dynamo is the table on DynamoDB.
package dynamo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"agentforge/shared/store"
)

// Table implements store.Table. Every read is consistent, and none is a Scan.
type Table struct {
	client *dynamodb.Client
	name   *string
}

// New returns the table with the given name, whose keys are the strings pk and sk.
func New(config aws.Config, name string) *Table {
	const attempts = 8 // throttling passes, and a write that gives up may have to wait out a lease
	return &Table{dynamodb.NewFromConfig(config, func(o *dynamodb.Options) { o.RetryMaxAttempts = attempts }), &name}
}

type attributes = map[string]types.AttributeValue

func text(value string) types.AttributeValue { return &types.AttributeValueMemberS{Value: value} }

func number(value int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(value, 10)}
}

func keyOf(key store.Key) attributes {
	return attributes{"pk": text(key.Partition), "sk": text(key.Sort)}
}

func textIn(item attributes, name string) string {
	switch value := item[name].(type) {
	case *types.AttributeValueMemberS:
		return value.Value
	case *types.AttributeValueMemberN:
		return value.Value
	}
	return ""
}

func decode(item attributes) (store.Item, error) {
	revision, revisionErr := strconv.ParseInt(textIn(item, "rev"), 10, 64)
	format, formatErr := strconv.Atoi(textIn(item, "fmt"))
	key := store.Key{Partition: textIn(item, "pk"), Sort: textIn(item, "sk")}
	return store.Item{Key: key, Revision: revision, Format: format, Data: []byte(textIn(item, "data"))}, errors.Join(revisionErr, formatErr)
}

// Get implements store.Table.
func (t *Table) Get(ctx context.Context, key store.Key) (store.Item, error) {
	got, err := t.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: t.name, Key: keyOf(key), ConsistentRead: new(true)})
	if err != nil {
		return store.Item{}, err
	}
	if len(got.Item) == 0 {
		return store.Item{}, store.ErrNotFound
	}
	return decode(got.Item)
}

// Query implements store.Table.
func (t *Table) Query(ctx context.Context, query store.Query) (page store.Page, err error) {
	input := &dynamodb.QueryInput{
		TableName: t.name, ConsistentRead: new(true), ScanIndexForward: new(!query.Descending),
		KeyConditionExpression: new("pk = :pk"), ExpressionAttributeValues: attributes{":pk": text(query.Partition)},
	}
	if query.Prefix != "" {
		input.KeyConditionExpression, input.ExpressionAttributeValues[":prefix"] = new("pk = :pk AND begins_with(sk, :prefix)"), text(query.Prefix)
	}
	if query.Limit > 0 {
		input.Limit = new(int32(query.Limit))
	}
	// DynamoDB refuses a start outside the range, where the result is all of it or none.
	switch {
	case query.After == "":
	case strings.HasPrefix(query.After, query.Prefix):
		input.ExclusiveStartKey = keyOf(store.Key{Partition: query.Partition, Sort: query.After})
	case (query.After > query.Prefix) != query.Descending:
		return page, nil
	}
	got, err := t.client.Query(ctx, input)
	if err != nil {
		return page, err
	}
	page = store.Page{Items: make([]store.Item, len(got.Items)), Next: textIn(got.LastEvaluatedKey, "sk")}
	for i, item := range got.Items {
		if page.Items[i], err = decode(item); err != nil {
			return page, err
		}
	}
	return page, nil
}

// Transact implements store.Table. Even one write goes as a transaction, for
// its request token: if a reply is lost, a retry, ours or the SDK's, then succeeds, where a
// plain conditional write would fail against its own first attempt.
func (t *Table) Transact(ctx context.Context, writes []store.Write) error {
	const attempts = 8
	if err := store.CheckLimits(writes); err != nil {
		return err
	}
	items := make([]types.TransactWriteItem, len(writes))
	for i, write := range writes {
		items[i] = t.encode(write)
	}
	input := &dynamodb.TransactWriteItemsInput{TransactItems: items, ClientRequestToken: new(fmt.Sprintf("%x-%x", rand.Uint64(), rand.Uint64()))}
	for attempt := 1; ; attempt++ {
		_, err := t.client.TransactWriteItems(ctx, input)
		cancelled, wasCancelled := errors.AsType[*types.TransactionCanceledException](err)
		if !wasCancelled {
			return err
		}
		if err := lasting(cancelled); err != nil {
			return err
		}
		// Another transaction was in the way, or a partition was throttled. The SDK retries neither.
		if attempt == attempts {
			return err // no ErrConflict: an attempt whose reply was lost may have been made
		}
		select {
		case <-time.After(rand.N(5 * time.Millisecond << attempt)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// lasting returns the reason for a cancellation that trying again cannot mend, if there is one.
func lasting(cancelled *types.TransactionCanceledException) error {
	for _, reason := range cancelled.CancellationReasons {
		switch aws.ToString(reason.Code) {
		case "ConditionalCheckFailed":
			return store.ErrConflict
		case "ValidationError", "ItemCollectionSizeLimitExceeded":
			return fmt.Errorf("%w: %s", store.ErrInvalid, aws.ToString(reason.Message))
		}
	}
	return nil
}

func (t *Table) encode(write store.Write) types.TransactWriteItem {
	var condition *string
	var values attributes
	if write.Expect == store.Absent {
		condition = new("attribute_not_exists(pk)")
	} else if write.Expect != store.AnyRevision {
		condition, values = new("rev = :expected"), attributes{":expected": number(write.Expect)}
	}
	item := keyOf(write.Key)
	if write.Delete {
		return types.TransactWriteItem{Delete: &types.Delete{TableName: t.name, Key: item, ConditionExpression: condition, ExpressionAttributeValues: values}}
	}
	item["rev"], item["fmt"], item["data"] = number(write.Revision), number(int64(write.Format)), text(string(write.Data))
	return types.TransactWriteItem{Put: &types.Put{TableName: t.name, Item: item, ConditionExpression: condition, ExpressionAttributeValues: values}}
}
