package node

import (
	"path/filepath"
	"strings"
)

// Portable prepares c for a node that will start later, in another folder: it
// refuses what cannot work, and makes every path absolute.
func (c *Config) Portable() (err error) {
	if err := c.check(); err != nil {
		return err
	}
	if _, _, err := c.address(); err != nil {
		return err
	}
	for _, path := range []*string{&c.DataDir, &c.TLSCert, &c.TLSKey, &c.Prices, &c.Agents} {
		if strings.TrimSpace(*path) == "" {
			continue
		}
		if *path, err = filepath.Abs(c.home().Expand(*path)); err != nil {
			return err
		}
	}
	return c.makeRootsPortable()
}

// makeRootsPortable rewrites the roots that flags name. An agent's stay in its older flag if only that was used.
func (c *Config) makeRootsPortable() error {
	roots, err := c.roots()
	if err != nil {
		return err
	}
	given, err := c.rootFlags()
	if err != nil {
		return err
	}
	older := c.olderRootFlags()
	usesOlder := map[string]bool{}
	for name, flag := range older {
		usesOlder[name] = len(*flag) == len(given[name])
		*flag = nil
	}
	c.Root = nil
	for _, root := range roots {
		spec := root.Name + "=" + root.Path
		switch {
		case len(given[root.Agent]) == 0: // it is the agent's default, and stays so
		case usesOlder[root.Agent]:
			*older[root.Agent] = append(*older[root.Agent], spec)
		default:
			c.Root = append(c.Root, root.Agent+":"+spec)
		}
	}
	return nil
}
