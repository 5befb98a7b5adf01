package node

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/registry"
	"commander/relay/internal/machine/folders"
	"commander/shared/model"
)

// rootFlags returns the [name=]path values that the flags give, by agent.
func (c *Config) rootFlags() (map[string][]string, error) {
	byAgent := map[string][]string{}
	for name, values := range c.olderRootFlags() {
		byAgent[name] = slices.Clone(*values)
	}
	names := registry.Names(agentsWithRoots())
	// A variable cannot be repeated, so one value may list the roots of several agents.
	nextAgent := regexp.MustCompile(`,\s*(` + strings.Join(names, "|") + `):`)
	oneToALine := nextAgent.ReplaceAllString(strings.Join(c.Root, "\n"), "\n$1:")
	for value := range strings.Lines(oneToALine) {
		name, spec, _ := strings.Cut(strings.TrimSpace(value), ":")
		name = strings.ToLower(name)
		if !slices.Contains(names, name) || spec == "" {
			return nil, fmt.Errorf("--root %q is not AGENT:[NAME=]DIR, where AGENT is one of: %s",
				strings.TrimSpace(value), strings.Join(names, ", "))
		}
		byAgent[name] = append(byAgent[name], spec)
	}
	return byAgent, nil
}

func agentsWithRoots() []agent.Agent {
	return slices.DeleteFunc(registry.All(), func(a agent.Agent) bool { return a.Traits().HomeFolder == "" })
}

func (c *Config) roots() (all []agent.Root, err error) {
	flags, err := c.rootFlags()
	if err != nil {
		return nil, err
	}
	for _, a := range agentsWithRoots() {
		roots, err := parseRoots(a.Traits(), flags[a.Traits().Name], c.Env)
		if err != nil {
			return nil, err
		}
		all = append(all, roots...)
	}
	return all, nil
}

var (
	// A variable cannot be repeated, so one value may list several roots. A comma inside a path is left alone.
	nextRoot  = regexp.MustCompile(`,\s*([/~]|[^/=,]+=)`)
	namedRoot = regexp.MustCompile(`^\s*([^/=~"']+?)\s*=(.*)$`)
)

// parseRoots reads an agent's [name=]path flags. Without any, it returns the root that the CLI itself would use.
func parseRoots(traits agent.Traits, flags []string, env agent.Environment) ([]agent.Root, error) {
	home := folders.Home(env.Get("HOME"))
	oneToALine := nextRoot.ReplaceAllString(strings.Join(flags, "\n"), "\n$1")
	specs := strings.FieldsFunc(oneToALine, func(r rune) bool { return r == '\n' })
	own, isNamed := traits.OwnRoot(env)
	switch {
	case len(specs) > 0:
		isNamed = true
	case !isNamed && home == "":
		return nil, fmt.Errorf("HOME is not set; name a root with --root %s:DIR", traits.Name)
	default:
		specs = []string{"default=" + own}
	}

	var roots []agent.Root
	for _, spec := range specs {
		root, err := parseRoot(traits, spec, home)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(roots, func(r agent.Root) bool { return r.Path == root.Path }) {
			continue
		}
		if hasName(roots, root.Name) {
			return nil, fmt.Errorf("the %s roots give the name %q to two folders", traits.Name, root.Name)
		}
		if root.Name == "" {
			root.Name = nameAfterFolder(root, roots)
		}
		roots = append(roots, agent.Root{Root: root, Named: isNamed})
	}
	return roots, nil
}

// parseRoot reads one [name=]path.
func parseRoot(traits agent.Traits, spec string, home folders.Home) (model.Root, error) {
	name, typed := "", spec
	if m := namedRoot.FindStringSubmatch(spec); m != nil {
		name, typed = m[1], m[2]
	}
	path, err := filepath.Abs(home.Expand(typed))
	if err != nil || strings.TrimSpace(typed) == "" {
		return model.Root{}, fmt.Errorf("the %s root %q has no folder; write it like work=~/%s-work",
			traits.Name, spec, traits.HomeFolder)
	}
	return model.Root{Agent: traits.Name, Name: name, Path: path}, nil
}

// nameAfterFolder returns a name for a root that was given none, with a number if one of the others has it.
func nameAfterFolder(root model.Root, others []agent.Root) string {
	folder := strings.TrimLeft(filepath.Base(root.Path), "./")
	stem := cmp.Or(folder, root.Agent)
	name := stem
	for n := 2; hasName(others, name); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

func hasName(roots []agent.Root, name string) bool {
	return slices.ContainsFunc(roots, func(r agent.Root) bool { return r.Name == name })
}
