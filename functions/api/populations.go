package api

import (
	"context"
	"path"
	"strings"
	"time"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript"
)

const (
	// longestDir is the longest name that a folder of transcripts can have, in bytes.
	longestDir = 255
	// policyScanWait is how long a change of policy waits for the scan that applies it.
	policyScanWait = 2 * time.Second
)

func (s *server) populationRoutes() {
	route(s, op{Route: "GET /api/transcripts/stats", ID: "transcriptStats", Need: auth.AnyToken,
		Summary: "Count the transcript files by kind"}, s.transcriptStats)
	route(s, op{Route: "GET /api/transcripts/storage", ID: "transcriptStorage", Need: auth.AnyToken,
		Summary: "Measure the room that history takes"}, s.transcriptStorage)
	route(s, op{Route: "GET /api/transcripts/flood-status", ID: "floodStatus", Need: auth.AnyToken,
		Summary: "List the populations that are filling fast"}, s.floodStatus)
	route(s, op{Route: "GET /api/transcripts/populations", ID: "listPopulations", Need: auth.AnyToken,
		Summary: "List the populations, with their policies"}, s.listPopulations)
	route(s, op{Route: "PUT /api/transcripts/populations/{dir}/policy", ID: "setPolicy", Need: auth.Admin,
		Summary: "Replace a population's scan policy"}, s.setPolicy)
}

type transcriptStats struct {
	model.Census
	UnknownPct       float64 `json:"unknownPct" doc:"From 0 to 100"`
	UnknownThreshold float64 `json:"unknownThreshold"`
	Alert            bool    `json:"alert" doc:"unknownPct is over the threshold: an agent may have changed its format"`
}

func (s *server) transcriptStats(ctx context.Context, _ *empty) (*body[transcriptStats], error) {
	settings, err := s.Store.HistorySettings(ctx)
	if err != nil {
		return nil, err
	}
	census, err := s.Store.Census(ctx)
	if err != nil {
		return nil, err
	}
	files := census.Kinds.Primary + census.Kinds.Subagent + census.Kinds.Unknown
	percent := 100 * float64(census.Kinds.Unknown) / float64(max(files, 1))
	return reply(transcriptStats{
		Census:           census,
		UnknownPct:       percent,
		UnknownThreshold: settings.UnknownThreshold,
		Alert:            percent > settings.UnknownThreshold,
	}, nil)
}

func (s *server) transcriptStorage(ctx context.Context, _ *empty) (*body[store.Storage], error) {
	return reply(s.Store.Storage(ctx))
}

type floodStatus struct {
	Alerts      []model.Flood `json:"alerts"`
	Threshold   int           `json:"threshold"`
	WindowHours float64       `json:"windowHours"`
}

func (s *server) floodStatus(ctx context.Context, _ *empty) (*body[floodStatus], error) {
	settings, err := s.Store.HistorySettings(ctx)
	if err != nil {
		return nil, err
	}
	alerts, err := s.Store.Floods(ctx, settings)
	return reply(floodStatus{alerts, settings.FloodThreshold, settings.FloodWindow.Hours()}, err)
}

type populationList struct {
	Populations []store.Population `json:"populations"`
	Paged
}

func (s *server) listPopulations(ctx context.Context, in *Paging) (*body[populationList], error) {
	size := in.size(maxPageSize)
	var after string
	if err := in.position(&after); err != nil {
		return nil, err
	}
	all, err := s.Store.Populations(ctx, "", after, size+1)
	if err != nil {
		return nil, err
	}
	page, next, err := cutPage(all, size, func(p store.Population) string { return p.Dir })
	return reply(populationList{page, next}, err)
}

type policyResult struct {
	store.Population
	Warning string `json:"warning,omitempty" doc:"What the user should be told of this policy"`
}

func (s *server) setPolicy(ctx context.Context, in *struct {
	Dir  string `path:"dir" maxLength:"4096" doc:"A population's dir, or the path of its directory. It need not have transcripts yet."`
	Body store.Policy
}) (*body[policyResult], error) {
	dir := strings.TrimSpace(in.Dir)
	if strings.HasPrefix(dir, "/") {
		dir = transcript.Population(path.Clean(dir))
	}
	if dir == "" || len(dir) > longestDir || strings.Contains(dir, "/") {
		return nil, fault.Invalid("that is neither a folder's path nor a population's dir")
	}
	if err := s.Store.SetPolicy(ctx, dir, in.Body); err != nil {
		return nil, err
	}
	if h := s.history(); h != nil {
		// This makes what the caller lists next right. A long scan, like another node's, finishes by itself.
		brief, cancel := context.WithTimeout(ctx, policyScanWait)
		defer cancel()
		_ = h.Rescan(brief)
	}
	result := policyResult{Population: store.Population{Dir: dir, Folders: []string{}}}
	found, err := s.Store.Populations(ctx, dir, "", 1)
	if len(found) > 0 {
		result.Population = found[0]
	}
	if result.Excluded {
		result.Warning = exclusionWarning(result.Folders)
	}
	return reply(result, err)
}

func exclusionWarning(folders []string) string {
	warning := "This population is no longer staged: what is written in it from now on is not searchable, " +
		"and is lost when the agent deletes it. " +
		"Conversations linked to a session are still staged, and what was staged is kept."
	if len(folders) > 1 {
		warning += " That holds for each of its folders: " + strings.Join(folders, ", ") + "."
	}
	return warning
}
