package apitest

import (
	"fmt"
	"testing"
	"time"
)

// Eventually waits until check returns no complaint, and fails the test with the last one if it never does.
func Eventually(t testing.TB, check func() (complaint string)) {
	t.Helper()
	for deadline := time.Now().Add(Patience); ; time.Sleep(25 * time.Millisecond) {
		complaint := check()
		if complaint == "" {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting: " + complaint)
		}
	}
}

// Becomes waits until what read returns meets pairs, as for [Expect], and returns that.
func Becomes(t testing.TB, read func() JSON, pairs ...string) (now JSON) {
	t.Helper()
	Eventually(t, func() string {
		now = read()
		return mismatch(now, pairs)
	})
	return now
}

// Expect fails the test unless each path in pairs is followed by its value in got. "null" stands for null.
func Expect(t testing.TB, got JSON, pairs ...string) {
	t.Helper()
	if complaint := mismatch(got, pairs); complaint != "" {
		t.Fatal(complaint)
	}
}

func mismatch(got JSON, pairs []string) string {
	for i := 0; i < len(pairs); i += 2 {
		path, want := pairs[i], pairs[i+1]
		if value := got.Get(path); value.String() != want && value.Raw != want {
			return fmt.Sprintf("want %s = %s in %.2000s", path, want, got.Raw)
		}
	}
	return ""
}

func must[T any](t testing.TB, f func() (T, error)) T {
	t.Helper()
	v, err := f()
	if err != nil {
		t.Fatal(err)
	}
	return v
}
