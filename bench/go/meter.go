package main

import (
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	bucketsPerE = 50
	bucketCount = 1250
)

const (
	leadIn int32 = iota
	measuring
	over
)

// A caller cycles until its stopwatch says to stop.
type caller func(index int, watch *stopwatch) error

// A tally is the reply to a run.
type tally struct {
	Elapsed   time.Duration      `json:"elapsed_ns"`
	CPU       time.Duration      `json:"cpu_ns"`
	Latencies [bucketCount]int64 `json:"latencies"`
}

// A stopwatch times one caller's cycles, which follow each other without a pause.
type stopwatch struct {
	phase     *atomic.Int32
	latencies [bucketCount]int64
}

func (s *stopwatch) repeat(cycle func() error) error {
	origin := time.Now()
	for start := time.Duration(0); s.phase.Load() != over; {
		if err := cycle(); err != nil {
			return err
		}
		end := time.Since(origin)
		if s.phase.Load() == measuring {
			bucket := int(math.Round(math.Log1p(float64(end-start)) * bucketsPerE))
			s.latencies[min(bucket, bucketCount-1)]++
		}
		start = end
	}
	return nil
}

// measure gives each caller a goroutine.
func measure(r run, call caller) (tally, error) {
	var phase atomic.Int32
	var callers sync.WaitGroup
	watches := make([]stopwatch, r.callers)
	failures := make([]error, r.callers)
	for index := range watches {
		watches[index].phase = &phase
		callers.Go(func() { failures[index] = call(index, &watches[index]) })
	}

	time.Sleep(r.leadIn)
	cpuBefore, start := processCPU(), time.Now()
	phase.Store(measuring)
	time.Sleep(r.measured)
	phase.Store(over)
	result := tally{Elapsed: time.Since(start), CPU: processCPU() - cpuBefore}

	callers.Wait()
	for index := range watches {
		for bucket, count := range watches[index].latencies {
			result.Latencies[bucket] += count
		}
	}
	return result, errors.Join(failures...)
}

func processCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail with these arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
