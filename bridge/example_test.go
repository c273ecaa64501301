package bridge_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
)

func ExampleRefresh() {
	data, err := os.ReadFile("../testdata/example/new/default.pgo")
	if err != nil {
		log.Fatal(err)
	}
	stale, err := profile.ParseData(data)
	if err != nil {
		log.Fatal(err)
	}

	// The first result is the profile to write, with its Write method.
	_, report, err := bridge.Refresh(context.Background(), stale, bridge.Options{
		Dir: "../testdata/example/new",
		Old: "../old",
	})
	if err != nil {
		log.Fatal(err)
	}

	fmt.Printf("%.0f%% of the hot weight fitted, %.0f%% does now\n", report.Before, report.After)
	for _, r := range report.Renames {
		fmt.Println("renamed:", r.Old, "to", r.New)
	}
	for _, l := range report.Losses {
		fmt.Println("lost:", l.Caller, "to", l.Callee)
	}
	// Output:
	// 34% of the hot weight fitted, 96% does now
	// renamed: main.parseNum to main.parseCount
	// lost: main.analyze to main.checksum
}
