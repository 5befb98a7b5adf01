package patch_test

import (
	"strings"
	"testing"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/patch"
)

func TestEachSectionIsOfTheKindThatItsOwnHeaderSays(t *testing.T) {
	edits := patch.Edits("*** Begin Patch\n" +
		"*** Add File: a.go \n+one\n" +
		"*** Update File: a.go\n@@\n-one\n+two\n" +
		"*** Update File: b.go\r\n*** Move to: c.go\r\n" +
		"*** End Patch")
	if len(edits) != 3 {
		t.Fatalf("the edits are %+v", edits)
	}
	if edits[0].Kind != transcript.EditWritten || edits[1].Kind != transcript.EditLines {
		t.Errorf("a new file is %s, and its update is %s", edits[0].Kind, edits[1].Kind)
	}
	if moved := edits[2]; moved.MovedFrom != "b.go" || moved.Path != "c.go" {
		t.Errorf("%q is moved to %q", moved.MovedFrom, moved.Path)
	}
}

func FuzzPatch(f *testing.F) {
	f.Add("*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n*** End Patch")
	f.Add("*** Update File: a\n*** Move to: b\n@@ -5,2 +7,3 @@\n same\n-old\n+new\n\\ No newline\n@@ +-1\n\n")
	f.Add("")
	f.Fuzz(func(t *testing.T, text string) {
		files, edits := patch.Files(text), patch.Edits(text)
		if len(files) != len(edits) {
			t.Fatalf("%d files are shown, and %d are indexed", len(files), len(edits))
		}
		for i, edit := range edits {
			if files[i].Deleted != (edit.Kind == transcript.EditDeleted) {
				t.Errorf("%+v is indexed as %s", files[i], edit.Kind)
			}
			for _, hunk := range edit.Hunks {
				if hunk.Line < 0 || hunk.Before+hunk.After == "" {
					t.Errorf("a hunk is %+v", hunk)
				}
				for line := range strings.Lines(hunk.Before + hunk.After) {
					if !strings.Contains(files[i].Patch+"\n", line) {
						t.Errorf("the file's patch has no line %q", line)
					}
				}
			}
		}
	})
}
