package overssh

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"commander/shared/fault"
)

var (
	// withPort is HOST:PORT or [IPV6]:PORT, which ssh takes only as a URL.
	withPort = regexp.MustCompile(`^([^:]+|[^:]*\[.+\]):\d+$`)
	// hostPart has the host in one of its groups: an IPv6 address in brackets, a name, or a bare IPv6 address.
	hostPart = regexp.MustCompile(`^(?:ssh://)?(?:.*@)?(?:\[(.+)\](?::\d+)?|([^:]+)(?::\d+)?|(.+))$`)
)

// Parse takes a target as people type it, and returns it as ssh takes it, with its host.
func Parse(typed string) (address, host string, err error) {
	address = strings.Trim(typed, " \t\r\n\"'")
	address = strings.TrimLeft(strings.TrimPrefix(address, "ssh "), " ")
	if groups := hostPart.FindStringSubmatch(address); groups != nil {
		host = cmp.Or(groups[1:]...)
	}
	hasHost := host != "" && !strings.Contains(host, "@")
	isOption := strings.HasPrefix(address, "-") || strings.HasPrefix(host, "-")
	if !hasHost || isOption || strings.ContainsFunc(address, isShellSyntax) {
		return "", "", fault.Invalid("%.100q is not a target of ssh; write it like user@box, "+
			"and put any options in ~/.ssh/config", typed)
	}
	if withPort.MatchString(address) {
		address = "ssh://" + address
	}
	return address, host, nil
}

// isShellSyntax reports whether r could mean something to the shell that runs a user's ProxyCommand.
func isShellSyntax(r rune) bool {
	return !unicode.IsPrint(r) || strings.ContainsRune(" '\"`$\\;&|<>(){}", r)
}
