// This file keeps the profiles out of the module that users download.
module github.com/pgorefresh/pgorefresh/benchmarks

go 1.26.0
