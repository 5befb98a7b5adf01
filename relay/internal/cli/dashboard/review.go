package dashboard

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"commander/relay/internal/cli/look"
	"commander/shared/model"
)

// A review is kept by the server, so the console shows the same comments and marks.

func (d *diffPage) reviewPath() string { return sessionPath(*d.row.session) + "/review" }

func (d *diffPage) actOnLine(key string) tea.Cmd {
	line := d.lines[d.cursor]
	f := d.changes.Files[line.file]
	if key == "enter" && line.kind == noteLine && (f.Truncated || f.Folder) {
		return d.readMore(line.file)
	}
	if d.row.session == nil {
		d.app.warn("It has no open session, so there is nobody to send a review to.")
		return nil
	}
	switch key {
	case "c", "enter":
		if line.draft != nil && d.anchor == noAnchor {
			d.editComment(*line.draft)
		} else {
			d.addComment(f)
		}
	case "x", "delete":
		if line.draft != nil {
			return d.deleteComment(*line.draft)
		}
	case "w":
		return d.switchViewed(line.file)
	case "u":
		d.app.open(d.revertMenu(f))
	}
	return nil
}

func (d *diffPage) addComment(f model.ChangedFile) {
	first, last := d.selection()
	comment := commentOn(f.Path, d.lines[first:last+1])
	q := &question{app: d.app, title: "Comment on " + look.CommentPlace(comment), about: comment.Quote, does: "save"}
	q.submit = func(text string) tea.Cmd {
		comment.Text = text
		return d.saveComment(q, route[model.Draft]("POST "+d.reviewPath()+"/drafts", comment))
	}
	d.app.open(q)
}

func (d *diffPage) editComment(draft model.Draft) {
	title := "Comment on " + look.CommentPlace(draft.Comment)
	q := &question{app: d.app, title: title, about: draft.Quote, does: "save"}
	q.field = editorOf(draft.Text)
	q.submit = func(text string) tea.Cmd {
		return d.saveComment(q, route[model.Draft]("PATCH "+d.draftPath(draft), map[string]string{"text": text}))
	}
	d.app.open(q)
}

func (d *diffPage) draftPath(draft model.Draft) string {
	return d.reviewPath() + "/drafts/" + draft.ID.String()
}

func (d *diffPage) draftsWithout(gone model.Draft) []model.Draft {
	return slices.DeleteFunc(d.review.Drafts, func(other model.Draft) bool { return other.ID == gone.ID })
}

func (d *diffPage) saveComment(q *question, save request[model.Draft]) tea.Cmd {
	return call(d.app, "Saving", save, func(saved model.Draft) tea.Cmd {
		d.app.close(q)
		d.rearrange(func() { d.review.Drafts = append(d.draftsWithout(saved), saved) })
		return nil
	})
}

func (d *diffPage) deleteComment(draft model.Draft) tea.Cmd {
	return call(d.app, "Deleting", route[nothing]("DELETE "+d.draftPath(draft), nil), func(nothing) tea.Cmd {
		d.rearrange(func() { d.review.Drafts = d.draftsWithout(draft) })
		return nil
	})
}

// switchViewed folds a file and goes to the next, or unfolds it.
func (d *diffPage) switchViewed(file int) tea.Cmd {
	f := d.changes.Files[file]
	mark := model.ViewedFile{Path: f.Path, Fingerprint: f.Fingerprint}
	if d.isViewed(f) {
		mark.Fingerprint = ""
	}
	return call(d.app, "Saving", route[nothing]("PUT "+d.reviewPath()+"/viewed", mark), func(nothing) tea.Cmd {
		d.rearrange(func() {
			isOldMark := func(v model.ViewedFile) bool { return v.Path == f.Path }
			d.review.Viewed = slices.DeleteFunc(d.review.Viewed, isOldMark)
			if mark.Fingerprint != "" {
				d.review.Viewed = append(d.review.Viewed, mark)
			}
		})
		if mark.Fingerprint != "" {
			d.goToFile(file + 1)
		}
		return nil
	})
}

func (d *diffPage) revertMenu(f model.ChangedFile) *menu {
	a := d.app
	m := &menu{app: a, title: "Revert " + f.Path + "?"}
	m.text = "This takes back its changes (" + baseNames[d.base] + "). What it holds now is kept, " +
		"and `commander revert --undo` brings it back."
	m.addLeaving("n", "No, keep the changes")
	m.add("y", "Yes, revert it", func() tea.Cmd {
		revert := route[model.Revert]("POST "+sessionPath(*d.row.session)+"/reverts",
			model.RevertRequest{Path: f.Path, Base: d.base, Fingerprint: f.Fingerprint})
		return call(a, "Reverting", revert, func(model.Revert) tea.Cmd {
			a.close(m)
			a.say("Reverted " + f.Path + ".")
			if a.top() != page(d) {
				return nil
			}
			return d.read(d.base)
		})
	})
	return m
}

// openSending shows the comments once more, and takes a remark about the whole.
func (d *diffPage) openSending() {
	a := d.app
	if why := unlessStarted(d.row); why != "" {
		a.warn(why)
		return
	}
	var review model.ReviewRequest
	var about strings.Builder
	for _, draft := range d.review.Drafts {
		review.Drafts = append(review.Drafts, draft.ID)
		fmt.Fprintf(&about, "%s  %s\n", look.CommentPlace(draft.Comment), draft.Text)
	}
	about.WriteString("\nAdd a remark about the whole, if you have one.")
	title := fmt.Sprintf("Send %s to %s", look.Counted(len(review.Drafts), "comment"), d.row.label())
	q := &question{app: a, title: title, about: about.String(), does: "send"}
	q.submit = func(text string) tea.Cmd {
		review.Text = text
		send := route[model.SentReview]("POST "+d.reviewPath(), review)
		return call(a, "Sending", send, func(sent model.SentReview) tea.Cmd {
			a.close(q)
			a.close(d)
			a.sayQueued("The review is queued for "+d.row.label()+".", sent.Queue)
			if sent.Warning != "" {
				a.warn(a.notice + "\n" + sentence(sent.Warning))
			}
			return nil
		})
	}
	a.open(q)
}
