//go:build !linux || !(amd64 || arm64)

package workload

func forbidWrites(func()) (stop func(), err error) { return nil, ErrMayWrite }
