package claude

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// remembered bounds each list in the decoder's state.
const remembered = 32

// decoder's state serves only Info, so a Reader can start at any line.
type decoder struct {
	Records   []uint32  `json:"records,omitempty"`   // checksums of the latest records' ids
	Replies   []uint32  `json:"replies,omitempty"`   // and of the latest replies', whose lines may be apart
	Summaries []summary `json:"summaries,omitempty"` // whose leaf has not been seen in this file
	Worktree  uint32    `json:"worktree,omitempty"`  // the checksum of the path of the worktree that it is in
}

type summary struct {
	Leaf string `json:"leaf"`
	Text string `json:"text"`
}

func checksum(id string) uint32 { return crc32.ChecksumIEEE([]byte(id)) }

func remember[T any](list []T, item T) []T {
	if len(list) >= remembered {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}

func (d *decoder) Decode(r *transcript.Record) bool {
	if r.Info.Conversation == "" {
		r.Info.Conversation = conversation(r.Get("sessionId"))
	}
	switch kind := r.Get("type").Word(); kind {
	case "user", "assistant", "system", "attachment", "progress":
		d.chained(r, kind)
	case "custom-title":
		r.SetTitle(r.Get("customTitle").Text(), transcript.TitleUser)
	case "ai-title":
		r.SetTitle(r.Get("aiTitle").Text(), transcript.TitleAgent)
	case "summary":
		d.summary(r)
	case "continued-in":
		r.Info.ContinuedIn = conversation(r.Get("continuedInSessionId"))
	case "relocated":
		movedTo(r, r.Get("relocatedCwd"))
		r.MoveTo(r.Get("relocatedCwd"))
	case "worktree-state":
		d.worktree(r)
	// Bookkeeping, and what the chained records say too.
	case "api-request", "api-request-blob", "api-request-shape", "api-request-route", "agent-name", "agent-color",
		"agent-setting", "last-prompt", "mode", "permission-mode", "cost-state", "queue-operation", "tools-used",
		"file-history-snapshot", "file-history-delta", "attribution-snapshot", "call-started", "declined-call",
		"atis-latch", "isolation-latch", "tag", "pr-link", "frame-link", "bridge-session", "content-replacement",
		"fork-context-ref", "observer-ref", "history-suppression", "memory-mode", "speculation-accept":
	default:
		// The chain may run through a record of a new type.
		if r.Get("parentUuid") != "" && !r.Get("isSidechain").True() {
			d.link(r, transcript.Link{}, false)
		}
		return false
	}
	return true
}

func conversation(v raw.Value) string { return transcript.ConversationID(v.Name()) }

// worktree follows the agent into a worktree and out of it. The record is repeated, also after a /cd inside it.
func (d *decoder) worktree(r *transcript.Record) {
	path := r.Get("worktreeSession").Get("worktreePath")
	sum := checksum(path.Text())
	if !r.Indexing || sum == d.Worktree {
		return
	}
	if checksum(r.Info.CurrentCwd) == d.Worktree {
		r.Info.CurrentCwd = ""
	}
	d.Worktree = sum
	movedTo(r, path)
	enteredWorktree(r)
	r.MoveTo(path)
}

// summary handles the titles of old versions, which wrote them into whichever file was open.
func (d *decoder) summary(r *transcript.Record) {
	s := summary{r.Get("leafUuid").Name(), transcript.CleanTitle(r.Get("summary").Text())}
	if slices.Contains(d.Records, checksum(s.Leaf)) {
		r.SetTitle(s.Text, transcript.TitleSummary)
	} else if r.Indexing && s.Leaf != "" {
		d.Summaries = remember(d.Summaries, s)
	}
}

// chained reads a record that is part of the conversation's chain of parents.
func (d *decoder) chained(r *transcript.Record, kind string) {
	m := transcript.Message{Sidechain: r.Info.Kind != transcript.KindSubagent && r.Get("isSidechain").True()}
	var owner transcript.Usage
	if kind != "attachment" {
		m.ID = r.Get("uuid").Name()
		owner.Owner, owner.Claim = origin(r)
		m.Copied = owner.Owner != "" && owner.Owner != r.Info.Conversation
	}
	if !m.Sidechain {
		describe(r, kind)
		if m.Copied {
			r.Info.ForkedFrom = cmp.Or(conversation(r.Get("forkedFrom").Get("sessionId")), owner.Owner)
		}
	}
	var link transcript.Link
	hasResults := false
	switch kind {
	case "user":
		if r.AwaitsResults() {
			conclude(r)
		}
		m, hasResults = user(r, m)
		link.Opens = m.Role == transcript.RoleUser || m.Event == transcript.EventCommand ||
			m.Event == transcript.EventRequest
		link.Root = link.Opens && r.Get("parentUuid") == "null"
	case "assistant":
		d.assistant(r, m, owner)
	case "attachment":
		attachment(r, m)
	case "system":
		system(r, m)
	}
	if !m.Sidechain {
		d.link(r, link, hasResults)
	}
}

// origin says which conversation a record was first written in, if it tells.
func origin(r *transcript.Record) (string, transcript.Claim) {
	if id := conversation(r.Get("requestSessionId")); id != "" {
		return id, transcript.ClaimStated
	}
	if id := conversation(r.Get("forkedFrom").Get("sessionId")); id != "" {
		return id, transcript.ClaimCopied
	}
	// Old versions copied history without rewriting the id.
	if id := r.Get("sessionId"); !strings.EqualFold(id.Word(), r.Info.Conversation) {
		return conversation(id), transcript.ClaimCopied
	}
	return "", 0
}

// describe notes what a record says about its conversation.
func describe(r *transcript.Record, kind string) {
	info := r.Info
	movedTo(r, r.Get("cwd"))
	r.SetCwd(r.Get("cwd"))
	if branch := r.Get("gitBranch").Name(); branch == "HEAD" {
		info.GitBranch = "" // outside a repository, or detached
	} else if branch != "" {
		info.GitBranch = branch
	}
	if info.Kind == transcript.KindPrimary && (kind == "user" || kind == "assistant") {
		info.Resumable = true
		info.Interactive = info.Interactive || !strings.HasPrefix(r.Get("entrypoint").Word(), "sdk")
	}
}

// link places the record in the chain. Tool results hang off their calls, which is no sign of a rewind.
func (d *decoder) link(r *transcript.Record, link transcript.Link, hasResults bool) {
	if !r.Indexing {
		return
	}
	link.ID = r.Get("uuid").Word()
	link.Parent = cmp.Or(r.Get("parentUuid").Word(), r.Get("logicalParentUuid").Word())
	if isCaveat(r) {
		// Claude 1.0 writes the caveat once, and hangs every later command off it. With no id, it cannot be a parent,
		// so those follow the record before them.
		r.Link(transcript.Link{Parent: link.Parent})
	} else {
		r.Link(link)
	}
	hasPlace := link.Root || link.Parent != ""
	followsLast := len(d.Records) == 0 || d.Records[len(d.Records)-1] == checksum(link.Parent)
	if hasPlace && !followsLast && !hasResults {
		r.Info.Branched = true
	}
	d.Records = remember(d.Records, checksum(link.ID))
	d.Summaries = slices.DeleteFunc(d.Summaries, func(s summary) bool {
		if s.Leaf == link.ID {
			r.SetTitle(s.Text, transcript.TitleSummary)
		}
		return s.Leaf == link.ID
	})
}

// paragraphs joins two texts, of which either may be empty.
func paragraphs(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}
