package checkout_test

import (
	"slices"
	"strings"
	"testing"

	"commander/shared/checkout"
)

func link(kind checkout.Kind, folder, origin string) checkout.Link {
	return checkout.Link{
		Kind:   kind,
		Folder: checkout.Place{Node: "one", Path: folder},
		Origin: checkout.Place{Node: "one", Path: origin},
	}
}

func TestEveryCheckoutLeadsToTheOthers(t *testing.T) {
	links := checkout.Links{
		link(checkout.Tree, "/shop/.claude/worktrees/a", "/shop"),
		link(checkout.Tree, "/b", "/shop"),
		link(checkout.Tree, "/c", "/b"),
		link(checkout.Project, "/b/web", "/shop"),
		link(checkout.Tree, "/shop-other-fix", "/shop-other"),
		link(checkout.Tree, "/loop1", "/loop2"), link(checkout.Tree, "/loop2", "/loop1"),
	}
	all := []string{"/b/web/x.go", "/c/web/x.go", "/shop/.claude/worktrees/a/web/x.go", "/shop/web/x.go"}
	for _, test := range []struct {
		from checkout.Place
		want []string
	}{
		{checkout.Place{Node: "one", Path: "/shop/web/x.go"}, all},
		{checkout.Place{Path: "/c/web/x.go"}, all},
		{checkout.Place{Path: "/b/web/x.go"}, all},
		{checkout.Place{Path: "/shop/.claude/worktrees/a/web/x.go"}, all},
		{checkout.Place{Node: "two", Path: "/shop/web/x.go"}, []string{"/shop/web/x.go"}},
		{checkout.Place{Path: "/shopping/x.go"}, []string{"/shopping/x.go"}},
	} {
		var got []string
		for _, c := range links.Files(test.from) {
			got = append(got, c.Path)
		}
		if got = slices.Compact(slices.Sorted(slices.Values(got))); !slices.Equal(got, test.want) {
			t.Errorf("%v leads to %v", test.from, got)
		}
	}
	if len(links.Copies(checkout.Place{Path: "/loop1"})) == 0 {
		t.Error("a loop of links leads nowhere")
	}
}

func FuzzLinks(f *testing.F) {
	f.Add("/shop/.claude/worktrees/a", "/shop", "/trees/b", "/shop/.claude/worktrees/a", "/trees/b/main.go")
	f.Add("/a", "/b", "/b", "/a", "/a/loop")
	f.Add("/", "/a", "/a/b", "/", "/ab")
	f.Fuzz(func(t *testing.T, tree, treeOrigin, project, projectOrigin, path string) {
		links := checkout.Links{link(checkout.Tree, tree, treeOrigin), link(checkout.Project, project, projectOrigin)}
		place := checkout.Place{Node: "one", Path: path}
		copies := links.Copies(place)
		if copies[0].Place != links.Main(place) {
			t.Errorf("the main checkout is not first in %v", copies)
		}
		isPlace := func(c checkout.Copy) bool { return c.Place == place }
		if !slices.ContainsFunc(copies, isPlace) || !slices.ContainsFunc(links.Files(place), isPlace) {
			t.Errorf("it is not among its own copies %v", copies)
		}
		rest, isWithin := place.Within(links[0].Folder)
		if isWithin && !strings.HasPrefix(path+"/", strings.TrimSuffix(tree, "/")+"/") {
			t.Errorf("it counts as within %q, with the rest %q", tree, rest)
		}
	})
}
