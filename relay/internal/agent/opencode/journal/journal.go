// Package journal copies OpenCode's database into files that only grow, one for each session, so that they can be
// staged like any agent's transcripts. Package shared/transcript/opencode describes and reads them.
//
// The database is only ever read. To delete a conversation or put one back, OpenCode's own commands are run.
// A journal holds all that is needed to go on with it, so an update may be cut short at any point.
package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"commander/relay/internal/agent"
)

const (
	// timeSlice is how long one update works through a backlog, so that a live conversation gets its turn.
	timeSlice = 200 * time.Millisecond
	// commitLag is how long after its bytes were written a change may take to show.
	commitLag = 5 * time.Second
	// versionsFile spares a server that starts from reading every journal. Losing it costs only time.
	versionsFile = "versions.json"
	keptLedgers  = 16
)

// Journal is the journals of one database. It is not safe for concurrent use.
type Journal struct {
	database string
	dir      string

	quietAt  [2]stamp // of the database and its log, if they had long been still at the last update
	position position
	versions map[string]version // by session; nil until they are loaded
	unsaved  bool
	backlog  []string        // the sessions to look at, in order
	held     map[string]bool // those with a prompt that may not be whole yet
	foreign  map[string]bool // those whose messages are in a table that is not understood
	ledgers  []*ledger       // of the latest sessions to change
}

var _ agent.Journal = (*Journal)(nil)

// version is how a session was when its journal was last brought up to date.
type version struct {
	Path    string `json:"path"`
	Size    int64  `json:"size"` // of the journal
	Updated int64  `json:"updated"`
	Events  int64  `json:"events"`
}

// position is the end of the database's log of events, and of its sessions. An import or a deletion logs no event.
type position struct {
	eventRow int64
	eventID  string
	sessions int64
	outerIDs string // the greatest and the least id of a session
}

// New returns the journals in dir of the database under root.
func New(root, dir string) *Journal {
	return &Journal{
		database: filepath.Join(root, DatabaseName),
		dir:      dir,
		held:     map[string]bool{},
		foreign:  map[string]bool{},
	}
}

// Concerns implements [agent.Journal].
func (*Journal) Concerns(path string) bool {
	return path == DatabaseName || path == DatabaseName+logSuffix
}

// Update implements [agent.Journal].
func (j *Journal) Update(ctx context.Context) (progress agent.Progress, err error) {
	began := time.Now()
	stamps := [2]stamp{stampOf(j.database), stampOf(j.database + logSuffix)}
	if stamps == j.quietAt && stamps[0] != (stamp{}) {
		return progress, j.errForeign()
	}
	db, err := open(ctx, j.database)
	if db == nil {
		return progress, err
	}
	defer db.close()

	if progress.Changed, err = j.findChanges(db); err != nil {
		return progress, err
	}
	for deadline := time.Now().Add(timeSlice); len(j.backlog) > 0 && time.Now().Before(deadline); {
		id := j.backlog[0]
		j.backlog = j.backlog[1:]
		grown, err := j.updateSession(db, id)
		if err != nil {
			j.backlog = append(j.backlog, id) // last, so that one damaged session holds up no other
			return progress, err
		}
		if grown != "" {
			progress.Changed = append(progress.Changed, grown)
		}
	}

	progress.IsBehind = len(j.backlog) > 0
	if progress.IsBehind {
		return progress, nil
	}
	written := time.Unix(0, max(stamps[0].written, stamps[1].written))
	isStill := began.Sub(written) > commitLag
	progress.IsUnsure = !isStill || len(j.held) > 0
	if !progress.IsUnsure {
		j.quietAt = stamps
	}
	if j.unsaved {
		err = j.Save()
	}
	return progress, cmp.Or(err, j.errForeign())
}

func (j *Journal) errForeign() error {
	if len(j.foreign) == 0 {
		return nil
	}
	return fmt.Errorf("%s %s (%d of its conversations cannot be read)", j.database, unknownLayout, len(j.foreign))
}

// findChanges puts the sessions that may have changed at the front of the backlog. It removes the journals of those
// that have gone, and returns their paths. Its cost is in proportion to the new events, unless sessions came or went.
func (j *Journal) findChanges(db *database) (removed []string, err error) {
	j.load()
	var (
		now           position
		changed, gone []string
	)
	db.atOneMoment(func() {
		db.each("select rowid, id from event order by rowid desc limit 1", func(r row) {
			now.eventRow, now.eventID = r.ColumnInt64(0), r.ColumnText(1)
		})
		db.each("select count(*), max(id), min(id) from session", func(r row) {
			now.sessions, now.outerIDs = r.ColumnInt64(0), r.ColumnText(1)+r.ColumnText(2)
		})
		// SQLite uses the number of a deleted row again.
		atOldEnd := db.texts("select id from event where rowid = ?", j.position.eventRow)
		hasSameSessions := now.sessions == j.position.sessions && now.outerIDs == j.position.outerIDs
		if hasSameSessions && slices.Contains(atOldEnd, j.position.eventID) {
			const query = "select aggregate_id from event where rowid > ? group by +aggregate_id"
			changed = db.texts(query, j.position.eventRow)
		} else {
			changed, gone = j.compareAll(db)
		}
	})
	if err := db.check(); err != nil {
		return nil, err
	}
	for _, id := range gone {
		removed = append(removed, j.versions[id].Path)
		if err := j.drop(id, j.versions[id].Path); err != nil {
			return removed, err
		}
	}
	j.position = now
	held := slices.Collect(maps.Keys(j.held))
	j.backlog = withoutRepeats(slices.Concat(held, changed, j.backlog))
	return removed, nil
}

const versionQuery = `select s.id, s.time_updated, coalesce(e.seq, -1)
	from session s left join event_sequence e on e.aggregate_id = s.id`

// compareAll returns the sessions that differ from their journals, newest first, and those that have gone.
func (j *Journal) compareAll(db *database) (changed, gone []string) {
	missing := maps.Clone(j.versions)
	db.each(versionQuery+" order by s.time_updated desc", func(r row) {
		id := r.ColumnText(0)
		// An import writes no events, and may have been seen half done.
		known, isKnown := j.versions[id]
		if !isKnown || known.Updated != r.ColumnInt64(1) || known.Events != r.ColumnInt64(2) {
			changed = append(changed, id)
		}
		delete(missing, id)
	})
	j.unsaved = j.unsaved || len(changed) > 1 || len(missing) > 0
	return changed, slices.Collect(maps.Keys(missing))
}

func withoutRepeats(ids []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(ids, func(id string) bool {
		isRepeat := seen[id]
		seen[id] = true
		return isRepeat
	})
}

// drop removes a session's journal, and a conversation's folder with its last subagent.
func (j *Journal) drop(id, path string) error {
	file := filepath.Join(j.dir, path)
	if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = os.Remove(filepath.Dir(file)) // it fails unless that is empty
	delete(j.versions, id)
	delete(j.held, id)
	delete(j.foreign, id)
	j.ledgers = slices.DeleteFunc(j.ledgers, func(l *ledger) bool { return l.file == file })
	j.unsaved = true
	return nil
}

// load reads the saved versions, and distrusts those whose journals are no longer as they were.
func (j *Journal) load() {
	if j.versions != nil {
		return
	}
	saved, _ := os.ReadFile(filepath.Join(j.dir, versionsFile))
	if json.Unmarshal(saved, &j.versions) != nil || j.versions == nil {
		j.versions = map[string]version{}
	}
	for id, v := range j.versions {
		if stampOf(filepath.Join(j.dir, v.Path)).size != v.Size {
			j.versions[id] = version{Path: v.Path}
		}
	}
}

// Save implements [agent.Journal].
func (j *Journal) Save() error {
	if j.versions == nil {
		return nil
	}
	content, err := json.Marshal(j.versions)
	if err == nil {
		err = os.MkdirAll(j.dir, 0o700)
	}
	if err == nil {
		err = renameio.WriteFile(filepath.Join(j.dir, versionsFile), content, 0o600)
	}
	j.unsaved = err != nil
	return err
}

// ledgerOf returns what a journal holds. It reads the file unless it has the ledger at hand.
func (j *Journal) ledgerOf(path string) (*ledger, error) {
	file := filepath.Join(j.dir, path)
	var found *ledger
	if i := slices.IndexFunc(j.ledgers, func(l *ledger) bool { return l.file == file }); i >= 0 {
		found = j.ledgers[i]
		j.ledgers = slices.Delete(j.ledgers, i, i+1)
	}
	if found != nil && found.stamp == stampOf(file) {
		return found, nil
	}
	return readLedger(file)
}

// keep has a ledger at hand for the session's next change.
func (j *Journal) keep(l *ledger) {
	j.ledgers = append(j.ledgers, l)
	if len(j.ledgers) > keptLedgers {
		j.ledgers = slices.Delete(j.ledgers, 0, 1)
	}
}
