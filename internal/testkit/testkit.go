// Package testkit finds the outside programs and files that some tests need.
// A test skips where they are absent, unless SWEEP_TEST_ALL is set, as it is in CI.
package testkit

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func absent(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("SWEEP_TEST_ALL") != "" {
		t.Fatalf("%s is missing, but SWEEP_TEST_ALL is set", what)
	}
	t.Skipf("%s is missing", what)
}

// Program returns the path of a program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		absent(t, name)
	}
	return path
}

// Variable returns the value of an environment variable.
func Variable(t testing.TB, name string) string {
	t.Helper()
	if os.Getenv(name) == "" {
		absent(t, "$"+name)
	}
	return os.Getenv(name)
}

// DataFile returns the path of a public data set in the folder that SWEEP_TEST_DATA names.
func DataFile(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(Variable(t, "SWEEP_TEST_DATA"), name)
}

// Effort returns how much of a long study to do: all of it where SWEEP_TEST_ALL is set, and else the quick part.
func Effort[N int | float64](quick, all N) N {
	if os.Getenv("SWEEP_TEST_ALL") != "" && !testing.Short() {
		return all
	}
	return quick
}

// Long skips a test that takes too long for everyday use, unless SWEEP_TEST_ALL is set.
func Long(t testing.TB) {
	t.Helper()
	if os.Getenv("SWEEP_TEST_ALL") == "" || testing.Short() {
		t.Skip("it runs only with SWEEP_TEST_ALL")
	}
}

// File writes one into a new folder, and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}
