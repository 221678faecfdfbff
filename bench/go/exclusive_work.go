package main

import (
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// exclusiveWork returns the work inside a hot lock. It notices any overlap among the callers and processes of a run.
func exclusiveWork(r run) (func() error, error) {
	file, err := os.OpenFile(r.occupancyFile, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	shared, err := syscall.Mmap(int(file.Fd()), 0, 4, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	inside := (*atomic.Int32)(unsafe.Pointer(&shared[0]))

	return func() error {
		defer inside.Add(-1)
		if inside.Add(1) != 1 {
			return errors.New("two callers held the lock at once")
		}
		for start := time.Now(); time.Since(start) < r.work; {
		}
		return nil
	}, nil
}
