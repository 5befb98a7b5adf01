// Package must ends a test at an error that it does not expect.
package must

import "testing"

// Succeed ends the test if err is not nil.
func Succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Get returns the result of a call, as in must.Get(os.ReadFile(name)). A failure is a panic, which names the line.
func Get[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}
