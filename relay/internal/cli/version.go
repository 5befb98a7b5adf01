package cli

import (
	"runtime"

	"commander/shared/version"
)

type versionCommand struct{ remote }

// Run calls no server, so that it always works. It takes the flags that a script passes to every command.
func (c *versionCommand) Run() error {
	if c.JSON {
		return printJSON(map[string]string{
			"version": version.Version,
			"go":      runtime.Version(),
			"os":      runtime.GOOS,
			"arch":    runtime.GOARCH,
		})
	}
	stdout.line("commander %s (%s, %s/%s)", version.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}
