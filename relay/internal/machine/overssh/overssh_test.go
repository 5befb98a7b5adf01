package overssh

import (
	"strings"
	"testing"
)

func TestATargetIsTakenAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string][2]string{
		"box":                   {"box", "box"},
		" ssh me@box.local\n":   {"me@box.local", "box.local"},
		"me@corp@box:2222":      {"ssh://me@corp@box:2222", "box"},
		"ssh://me@[fe80::1]:22": {"ssh://me@[fe80::1]:22", "fe80::1"},
		"me@fe80::1":            {"me@fe80::1", "fe80::1"},
		"me@[fe80::1]:22":       {"ssh://me@[fe80::1]:22", "fe80::1"},
		"ssh  box":              {"box", "box"},
		"":                      {},
		"me@":                   {},
		"-oProxyCommand=x":      {},
		"me@-oProxyCommand=x":   {},
		"box -p 22":             {},
		"me@$(reboot)":          {},
	} {
		address, host, err := Parse(typed)
		if [2]string{address, host} != want || (err == nil) != (address != "") {
			t.Errorf("%q gave %q, %q, %v", typed, address, host, err)
		}
	}
}

func TestAnotherPlatformNeedsAnArchive(t *testing.T) {
	_, err := Target{Address: "box"}.ProgramFor("plan9/mips", "")
	if err == nil || !strings.Contains(err.Error(), "`make dist PLATFORMS=plan9/mips`") {
		t.Error(err)
	}
}

func FuzzATargetIsNeitherAnOptionNorACommand(f *testing.F) {
	for _, typed := range []string{"ssh me@box:22", "ssh://me@[fe80::1]:22", "me@-oProxyCommand=x", "'$(reboot)'"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		address, host, err := Parse(typed)
		if err != nil {
			return
		}
		if address[0] == '-' || host[0] == '-' || strings.ContainsAny(address, " \t\n\x00'\"`$\\;&|<>()") {
			t.Fatalf("ssh would be given %q, with the host %q", address, host)
		}
		// It is stored, and shown in commands for the user to repeat.
		if again, _, err := Parse(address); again != address {
			t.Fatalf("%q is read again as %q, %v", address, again, err)
		}
	})
}
