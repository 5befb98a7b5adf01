package git

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"commander/shared/model"
)

// This file reads what gh prints about a pull request.

// pullRequestFields are those of [ghPullRequest], as `gh pr view --json` names them.
const pullRequestFields = "number,url,title,state,isDraft,baseRefName,headRefName,closedAt," +
	"reviewDecision,mergeable,statusCheckRollup"

// ghPullRequest is what `gh pr view --json` prints.
type ghPullRequest struct {
	Number                    int
	URL, Title, State         string
	IsDraft                   bool
	BaseRefName, HeadRefName  string
	ClosedAt                  *time.Time
	ReviewDecision, Mergeable string
	StatusCheckRollup         []ghCheck
}

// ghCheck is a check run, with the first four fields, or a commit status, with the last three.
type ghCheck struct {
	Name, Status, Conclusion, DetailsURL string
	Context, State, TargetURL            string
}

func (p ghPullRequest) toModel() model.PullRequest {
	request := model.PullRequest{
		Number:      p.Number,
		URL:         webLink(p.URL),
		Title:       p.Title,
		State:       strings.ToLower(p.State),
		Base:        p.BaseRefName,
		Review:      strings.ToLower(p.ReviewDecision),
		Conflicting: p.Mergeable == "CONFLICTING",
		Checks:      []model.PullRequestCheck{},
	}
	switch {
	case request.State != "open":
		request.ClosedAt = p.ClosedAt
	case p.IsDraft:
		request.State = "draft"
	}
	for _, c := range p.StatusCheckRollup {
		request.Checks = append(request.Checks, model.PullRequestCheck{
			Name:  cmp.Or(c.Name, c.Context),
			State: c.state(),
			URL:   webLink(cmp.Or(c.DetailsURL, c.TargetURL)),
		})
	}
	request.ChecksState = worstState(request.Checks)
	return request
}

// worstState sums checks up. Those that were skipped do not count.
func worstState(checks []model.PullRequestCheck) string {
	for _, state := range []string{"failed", "pending", "passed"} {
		if slices.ContainsFunc(checks, func(c model.PullRequestCheck) bool { return c.State == state }) {
			return state
		}
	}
	return "none"
}

func (c ghCheck) state() string {
	switch cmp.Or(c.Conclusion, c.State) {
	case "SUCCESS":
		return "passed"
	case "SKIPPED", "NEUTRAL":
		return "skipped"
	case "", "PENDING", "EXPECTED":
		return "pending"
	}
	return "failed"
}

// webLink returns url if a page may link to it. Any app on GitHub can give a check any address.
func webLink(url string) string {
	if strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://") {
		return url
	}
	return ""
}
