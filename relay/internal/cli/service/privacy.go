package service

import (
	"path/filepath"
	"slices"
	"strings"

	"commander/relay/internal/agent"
)

// guardedFolders are those of a home that macOS asks about before it lets a program in. The last two are iCloud Drive
// and the other cloud drives.
var guardedFolders = []string{"Desktop", "Documents", "Downloads", "Library/Mobile Documents", "Library/CloudStorage"}

// PrivacyAdvice says what happens to a project in one of them, and the ways out.
const PrivacyAdvice = "macOS holds the service, and its agents, at a prompt on the Mac's screen until you allow it, " +
	"and asks again after each upgrade. Keep projects in another folder, such as ~/code, " +
	"or give commander Full Disk Access in System Settings after each upgrade."

// Guarded returns the paths at which the process with this environment would wait for a privacy prompt. That is so
// only for launchd's service: a server that was started in a terminal has the terminal's permissions.
// It touches none of the paths.
func Guarded(env agent.Environment, paths []string) []string {
	guarded := []string{}
	if env.Get("XPC_SERVICE_NAME") != label {
		return guarded
	}
	tops := []string{"/Volumes"} // removable and network disks
	for _, folder := range guardedFolders {
		tops = append(tops, filepath.Join(env.Get("HOME"), folder))
	}
	for _, path := range paths {
		lower := strings.ToLower(path + "/") // a Mac's disk ignores case
		holds := func(top string) bool { return strings.HasPrefix(lower, strings.ToLower(top+"/")) }
		if slices.ContainsFunc(tops, holds) {
			guarded = append(guarded, path)
		}
	}
	return guarded
}
