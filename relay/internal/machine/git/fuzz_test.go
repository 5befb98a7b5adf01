package git

import (
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"commander/relay/internal/testing/must"
	"commander/shared/model"
)

const sampleDiff = `diff --git a/one two b/one two
index 1111111..2222222 100644
--- a/one two
+++ b/one two
@@ -1,2 +1,2 @@
 kept
--- not a header
+++ nor this
diff --git a/old "b/n\303\251w"
similarity index 100%
rename from old
rename to "n\303\251w"
diff --git a/logo b/logo
deleted file mode 100644
Binary files a/logo and /dev/null differ
`

// readDiff gives a diff to a reader in pieces of one size.
func readDiff(diff string, pieceSize, patchLimit int) []model.ChangedFile {
	reader := &patchReader{collector: &collector{patchLimit: patchLimit, room: maxReplyBytes}}
	for piece := range slices.Chunk([]byte(diff), pieceSize) {
		must.Get(reader.Write(piece))
	}
	reader.flush()
	return reader.files
}

func FuzzADiffIsReadTheSameHoweverItArrives(f *testing.F) {
	f.Add(sampleDiff, uint8(0), uint16(1000))
	f.Add(sampleDiff, uint8(6), uint16(40))
	f.Fuzz(func(t *testing.T, diff string, pieceSize uint8, limit uint16) {
		whole := readDiff(diff, len(diff)+1, int(limit))
		if inPieces := readDiff(diff, int(pieceSize)+1, int(limit)); !reflect.DeepEqual(inPieces, whole) {
			t.Fatalf("in pieces it is %+v, and whole %+v", inPieces, whole)
		}
		for _, file := range whole {
			if len(file.Patch) > int(limit) {
				t.Fatalf("a patch has %d bytes", len(file.Patch))
			}
		}
		if size := jsonSize(fit(whole, int(limit))); size > int(limit)+len("[]") {
			t.Fatalf("the reply has %d bytes", size)
		}
	})
}

func FuzzThePatchOfANewFileIsReadBack(f *testing.F) {
	f.Add("src/a b.go", "one\ntwo")
	f.Add("\"é\n\xff", "diff --git a/x b/x\n@@\n")
	f.Add("empty", "")
	f.Fuzz(func(t *testing.T, path, content string) {
		patch, isTruncated := patchAdding(path, modeFile, content, maxSolePatchBytes)
		if isTruncated {
			return
		}
		got := readDiff(patch, len(patch), maxSolePatchBytes)
		want := []model.ChangedFile{{Path: path, Status: added, Additions: countLines(content), Patch: patch}}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

// FuzzListings gives each parser any text, since git may be ended in the middle of a line.
func FuzzListings(f *testing.F) {
	f.Add("UU a b\x00?? new/\x00 D gone\x00M")
	f.Add("HEAD 1\nworktree /a b\nHEAD 2\nbranch refs/heads/x\n\nworktree /c\ndetached\nlocked why\n")
	f.Add("refs/heads/x\x00\x00*\x00/a\nrefs/remotes/origin/x\x00\x00 \x00\n")
	f.Add("4b825dc6\x00a\x00b c\x00")
	f.Add("1\t2\ta\n-\t-\tlogo\n3")
	f.Add("refs/commander/reverts/1/2 3 abc def\n644 \"../outside\"\n755 \"a\"\n")
	f.Fuzz(func(t *testing.T, out string) {
		_, names := parseMergeTree(out)
		names = append(names, pathsOf(parseStatus(out), anyEntry)...)
		for _, name := range names {
			if name == "" || strings.Contains(name, "\x00") || !strings.Contains(out, name) {
				t.Errorf("%q is no file of the listing", name)
			}
		}
		for _, tree := range parseTrees(out) {
			if !strings.Contains(out, tree.top) || !strings.Contains(out, tree.head.Branch) {
				t.Errorf("%+v is no tree of the listing", tree)
			}
		}
		branches := parseBranches(out)
		for _, b := range branches {
			if b.Remote && hasLocalBranch(branches, withoutRemote(b.Name)) {
				t.Errorf("%q is listed beside its local branch", b.Name)
			}
		}
		if totals := sumCounts(out); totals.Files > countLines(out) {
			t.Errorf("%+v has more files than there are lines", totals)
		}
		for _, file := range parseKeptFiles(out).files {
			if !filepath.IsLocal(file.path) {
				t.Errorf("%q leads out of the working tree", file.path)
			}
		}
	})
}

func FuzzARevertRemembersAnyName(f *testing.F) {
	f.Add("a b/\"é\"\n\xff", uint16(0o644))
	f.Fuzz(func(t *testing.T, path string, permissions uint16) {
		var want []keptFile
		file := keptFile{path: path, permissions: fs.FileMode(permissions).Perm()}
		if filepath.IsLocal(path) {
			want = append(want, file)
		}
		if got := parseKeptFiles("ref 0 commit parent\n" + file.messageLine()).files; !slices.Equal(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}
