package gotool_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pgorefresh/pgorefresh/gotool"
)

func ExampleCommand_List() {
	cmd := gotool.Command{Dir: "../testdata/moves/new", GOOS: "linux", GOARCH: "arm64"}
	packages, err := cmd.List(context.Background(), ".")
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range packages {
		if !p.Standard {
			fmt.Println(p.ImportPath, p.GoFiles)
		}
	}
	// Output:
	// example.com/maze/internal/pq [pq.go]
	// example.com/maze [grid.go main.go]
}
