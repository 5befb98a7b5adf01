package archive

import (
	"context"
	"slices"

	"commander/shared/brief"
	"commander/shared/secret"
)

// Brief returns the conversation's brief; see package brief.
func (c *Conversation) Brief(ctx context.Context) (string, error) {
	var b brief.Builder
	threads := c.Threads()
	unread := threads[1:]
	var add func(Thread) error
	// A subagent is read where it was started, so one on an abandoned branch is not.
	add = func(thread Thread) error {
		for m, err := range thread.Messages(ctx, true, Place{}) {
			if err != nil {
				return err
			}
			m.Sidechain = m.Sidechain || thread.Subagent != ""
			b.Add(m.Message)
			for _, tool := range m.Tools {
				if m.Abandoned || tool.Result == nil {
					continue
				}
				isStarted := func(t Thread) bool { return t.Subagent == tool.Result.Subagent }
				if i := slices.IndexFunc(unread, isStarted); i >= 0 {
					started := unread[i]
					unread = slices.Delete(unread, i, i+1)
					if err := add(started); err != nil {
						return err
					}
				}
			}
		}
		return nil
	}
	if err := add(threads[0]); err != nil {
		return "", err
	}
	info := c.History[len(c.History)-1].File.Info
	secret.Fields(c.masker, &info)
	info.Title = c.Title
	return b.Markdown(c.Agent, info), nil
}
