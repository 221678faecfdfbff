// Command rueidislock is Go's rueidislock as a contender: rueidislock REDIS_URL.
// It speaks the protocol of compare/peer.py.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime"
	"time"

	"github.com/redis/rueidis"
	"github.com/redis/rueidis/rueidislock"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: rueidislock REDIS_URL")
	}
	if err := serve(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func serve(url string) error {
	locker, err := connect(url)
	if err != nil {
		return err
	}
	defer locker.Close()
	fmt.Printf("rueidislock %s on %s\n", rueidis.LibVer, runtime.Version())

	replies := json.NewEncoder(os.Stdout)
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		request, err := parseRun(input.Text())
		if err != nil {
			return err
		}
		caller, err := lockOperation(locker, request)
		if err != nil {
			return err
		}
		result, err := measure(request, caller)
		if err != nil {
			return err
		}
		if err := replies.Encode(result); err != nil {
			return err
		}
	}
	return nil
}

// connect uses the fastest settings found for rueidislock.
func connect(url string) (rueidislock.Locker, error) {
	server, err := rueidis.ParseURL(url)
	if err != nil {
		return nil, err
	}
	return rueidislock.NewLocker(rueidislock.LockerOption{
		ClientOption:   server,
		KeyMajority:    1,
		NoLoopTracking: true,
		// With one key this is only the acquire's timeout. The default, 20 ms, expires on a loaded machine.
		TryNextAfter: 3 * time.Second,
	})
}
