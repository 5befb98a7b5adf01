package journal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Gemini keeps a conversation in tmp/PROJECT/chats/session-TIME-SHORT.jsonl, where SHORT is the start of its id, and a
// subagent in tmp/PROJECT/chats/ID/OWN_ID.jsonl. A marker in the project's folder names its working directory.
const (
	projectsFolder = "tmp"
	chatsFolder    = "chats"
	markerFile     = ".project_root"
	registryFile   = "projects.json"
	shortLength    = 8
)

// Older versions wrote one JSON document.
var conversationFile = regexp.MustCompile(`^session-.*-([\w-]{8})\.jsonl?$`)

var unsafeInName = regexp.MustCompile(`[^\w-]`)

func shortOf(id string) string {
	id = unsafeInName.ReplaceAllString(id, "_")
	return id[:min(len(id), shortLength)]
}

// shortIn returns the start of the id that a conversation's file is named by, or "".
func shortIn(file string) string {
	if match := conversationFile.FindStringSubmatch(filepath.Base(file)); match != nil {
		return match[1]
	}
	return ""
}

func newFileName(id string) string {
	return "session-" + time.Now().UTC().Format("2006-01-02T15-04") + "-" + shortOf(id) + ".jsonl"
}

// namesakes lists the files in a folder that are named like those of a conversation. Gemini deletes them together.
func namesakes(chats, id string) (files []string) {
	entries, _ := os.ReadDir(chats) // it has none if it cannot be read
	for _, entry := range entries {
		name := strings.TrimSuffix(strings.TrimSuffix(entry.Name(), ".jsonl"), ".json")
		if strings.HasPrefix(name, "session-") && strings.HasSuffix(name, "-"+shortOf(id)) {
			files = append(files, filepath.Join(chats, entry.Name()))
		}
	}
	return files
}

// Locate returns the file that a process in dir writes a conversation to, or "" while there is none.
func Locate(root, dir, id string) string {
	project := findProject(root, realPath(dir))
	if project == "" {
		return ""
	}
	if files := namesakes(filepath.Join(project, chatsFolder), id); len(files) > 0 {
		return files[0]
	}
	return ""
}

func realPath(dir string) string {
	resolved, _ := filepath.EvalSymlinks(dir)
	return cmp.Or(resolved, dir)
}

// ownerOf returns the working directory of a project's folder, or "".
func ownerOf(project string) string {
	marker, _ := os.ReadFile(filepath.Join(project, markerFile))
	return strings.TrimSpace(string(marker))
}

// registered returns the names that Gemini has given to working directories. It rebuilds a list that is damaged.
func registered(root string) map[string]string {
	var registry struct{ Projects map[string]string }
	content, _ := os.ReadFile(filepath.Join(root, registryFile))
	_ = json.Unmarshal(content, &registry)
	return registry.Projects
}

// findProject returns the folder that Gemini would use in a working directory, or "" if it would make a new one.
func findProject(root, dir string) string {
	if name := registered(root)[dir]; filepath.IsLocal(name) {
		project := filepath.Join(root, projectsFolder, name)
		if owner := ownerOf(project); owner == dir || owner == "" {
			return project
		}
	}
	entries, _ := os.ReadDir(filepath.Join(root, projectsFolder))
	for _, entry := range entries {
		if project := filepath.Join(root, projectsFolder, entry.Name()); ownerOf(project) == dir {
			return project
		}
	}
	return ""
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// claimProject is findProject, but makes the folder if need be. Gemini finds it by its marker.
func claimProject(root, dir string) (string, error) {
	if project := findProject(root, dir); project != "" {
		return project, nil
	}
	if err := os.MkdirAll(filepath.Join(root, projectsFolder), 0o700); err != nil {
		return "", err
	}
	slug := notInSlug.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "-")
	slug = cmp.Or(strings.Trim(slug, "-"), "project")
	taken := slices.Collect(maps.Values(registered(root)))
	for n := 0; ; n++ {
		name := slug
		if n > 0 {
			name = fmt.Sprintf("%s-%d", slug, n)
		}
		if slices.Contains(taken, name) {
			continue
		}
		project := filepath.Join(root, projectsFolder, name)
		err := os.Mkdir(project, 0o700)
		if err == nil {
			return project, os.WriteFile(filepath.Join(project, markerFile), []byte(dir), 0o600)
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}
