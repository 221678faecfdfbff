package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/rueidis/rueidislock"
)

// lockOperation returns rueidislock's counterpart of "lock" in operations/. Its callers are goroutines, whether or not
// the run is asynchronous.
func lockOperation(locker rueidislock.Locker, r run) (caller, error) {
	if r.operation != "lock" {
		return nil, errors.New("unknown operation " + r.operation)
	}
	if r.shared {
		name := r.sharedName()
		work, err := exclusiveWork(r)
		return func(_ int, watch *stopwatch) error {
			return watch.repeat(func() error { return holding(locker, name, work) })
		}, err
	}
	return func(index int, watch *stopwatch) error {
		name := r.ownName(index)
		return watch.repeat(func() error { return holding(locker, name, func() error { return nil }) })
	}, nil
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
