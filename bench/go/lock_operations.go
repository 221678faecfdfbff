package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/rueidis/rueidislock"
)

// lockOperation returns rueidislock's counterpart of an operation in lock/.
func lockOperation(locker rueidislock.Locker, r run) (caller, error) {
	switch r.operation {
	case "lock", "lockAsync": // a goroutine is Go's asynchronous caller
		return func(index int, watch *stopwatch) error {
			name := r.ownName(index)
			return watch.repeat(func() error { return holding(locker, name, func() error { return nil }) })
		}, nil
	case "hotLock":
		name := r.sharedName()
		work, err := exclusiveWork(r)
		return func(_ int, watch *stopwatch) error {
			return watch.repeat(func() error { return holding(locker, name, work) })
		}, err
	default:
		return nil, errors.New("unknown operation " + r.operation)
	}
}

// holding returns once the server has answered the release.
func holding(locker rueidislock.Locker, name string, body func() error) error {
	_, release, err := locker.WithContext(context.Background(), name)
	if err != nil {
		return fmt.Errorf("lock: %w", err)
	}
	defer release()
	return body()
}
