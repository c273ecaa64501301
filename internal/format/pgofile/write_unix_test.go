//go:build linux || darwin

package pgofile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

const childEdges = 2000

// TestMain lets the test binary act as a writer under a hardship.
func TestMain(m *testing.M) {
	hardship := os.Getenv("PGOFILE_TEST_CHILD")
	if hardship == "" {
		os.Exit(m.Run())
	}
	var err error
	switch hardship {
	case "full disk":
		err = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: 100})
	case "unprivileged":
		if os.Getuid() == 0 {
			err = syscall.Setuid(65534) // permissions do not bind root
		}
	case "endless":
		data, _ := Encode(cpuProfile(childEdges, 1))
		for err == nil {
			err = store(os.Args[1], data)
			fmt.Print(".")
		}
	}
	if err == nil {
		err = Write(os.Args[1], cpuProfile(childEdges, 1))
	}
	if err != nil {
		fmt.Fprint(os.Stderr, err)
		os.Exit(1)
	}
}

func child(t *testing.T, hardship, path string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, path)
	cmd.Env = append(os.Environ(), "PGOFILE_TEST_CHILD="+hardship, "GOCOVERDIR="+t.TempDir())
	return cmd
}

func checkChildFails(t *testing.T, cmd *exec.Cmd, want string) {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err == nil {
		t.Fatal("the write succeeded")
	}
	line, _, _ := bytes.Cut(out, []byte("\n")) // a coverage build goes on to complain of its own files
	checkError(t, errors.New(string(line)), cmd.Args[1], want)
}

func TestFullDisk(t *testing.T) {
	path := tempFile(t, []byte("old"))
	checkChildFails(t, child(t, "full disk", path), "file too large")
	checkAlone(t, path, []byte("old"))
}

func TestReadOnlyFolder(t *testing.T) {
	path := tempFile(t, []byte("old"))
	dir := filepath.Dir(path)
	must(t, os.Chmod(dir, 0o555))
	defer func() { must(t, os.Chmod(dir, 0o755)) }()
	cmd := child(t, "unprivileged", filepath.Base(path))
	cmd.Dir = dir
	checkChildFails(t, cmd, "permission denied")
	checkAlone(t, path, []byte("old"))
}

func TestKill(t *testing.T) {
	want := encoded(t, cpuProfile(childEdges, 1))
	for i := range 15 {
		path := tempFile(t, []byte("old"))
		cmd := child(t, "endless", path)
		progress, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = progress.Read(make([]byte, 1))
		must(t, err)
		time.Sleep(time.Duration(i) * 137 * time.Microsecond) // to hit different steps of a write
		must(t, cmd.Process.Kill())
		_ = cmd.Wait() // reports the kill
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("after a kill the file has %d of %d bytes, error %v", len(got), len(want), err)
		}
	}
}

func TestKeepsModeAndLinks(t *testing.T) {
	p := cpuProfile(3, 5)
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("real/cmd", 0o777))
	must(t, os.Mkdir("real/data", 0o777))
	must(t, os.Symlink("real/cmd", "cmd"))
	must(t, os.Symlink("../data/cpu.pprof", "cmd/default.pgo"))
	const target = "real/data/cpu.pprof"

	must(t, Write("cmd/default.pgo", cpuProfile(1, 1))) // the link dangles
	must(t, os.Chmod(target, 0o462))
	must(t, Write("cmd/default.pgo", p))
	checkAlone(t, target, encoded(t, p))
	if info, err := os.Stat(target); err != nil || info.Mode() != 0o462 {
		t.Errorf("mode was not kept: %v, %v", info, err)
	}
	if _, err := os.Readlink("cmd/default.pgo"); err != nil {
		t.Errorf("link was not kept: %v", err)
	}

	must(t, os.Symlink("loop", "loop"))
	checkError(t, Write("loop", p), "loop", "symbolic links")
}

func TestWritesToPipe(t *testing.T) {
	p, path := cpuProfile(3, 5), filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o666))
	done := make(chan error)
	go func() { done <- Write(path, p) }()
	checkAlone(t, path, encoded(t, p))
	must(t, <-done)
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeNamedPipe {
		t.Errorf("pipe was replaced: %v, %v", info, err)
	}
}

func TestWritesToRedirectedStdout(t *testing.T) {
	path := tempFile(t, []byte("old"))
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	cmd := child(t, "none", "/dev/stdout")
	cmd.Stdout = f
	must(t, errors.Join(cmd.Run(), f.Close()))
	checkAlone(t, path, append([]byte("old"), encoded(t, cpuProfile(childEdges, 1))...))
}
