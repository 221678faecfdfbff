package main

import (
	"fmt"
	"strings"
	"time"
)

// A run is one request to measure an operation.
type run struct {
	operation, keyPrefix, occupancyFile string
	callers, nameBytes, process         int
	shared                              bool
	work, leadIn, measured              time.Duration
}

func parseRun(line string) (run, error) {
	var r run
	var unused string
	_, err := fmt.Sscan(line, &r.operation, &r.callers, &r.nameBytes, &r.work, &r.leadIn, &r.measured,
		&r.keyPrefix, &r.process, &r.shared, &unused, &unused, &unused, &unused, &r.occupancyFile)
	r.work *= time.Microsecond
	r.leadIn *= time.Microsecond
	r.measured *= time.Microsecond
	return r, err
}

func (r run) sharedName() string { return r.padded(r.keyPrefix + "shared") }

func (r run) ownName(caller int) string {
	return r.padded(fmt.Sprintf("%s%d:%d", r.keyPrefix, r.process, caller))
}

func (r run) padded(name string) string {
	return name + strings.Repeat(".", max(0, r.nameBytes-len(name)))
}
