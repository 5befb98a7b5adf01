package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

type discardCommand struct {
	ofWorktree
	Others bool `xor:"what" help:"Keep this worktree, and discard the other attempts at its task."`
	Undo   bool `xor:"what" help:"Bring a discarded worktree back. Without a name, the last one."`
	List   bool `xor:"what" help:"List the worktrees that can be brought back."`
}

func (*discardCommand) Help() string {
	return "Its sessions end, and its folder and branch go. " +
		"All but its ignored files is first kept in the repository.\n\n" +
		"    commander discard fix-login-2\n" +
		"    commander discard --undo"
}

func (c *discardCommand) Run(ctx context.Context, api *client.Client) error {
	if c.Undo || c.List {
		list, err := client.Get[model.Discards](ctx, api, "/api/discards", nil)
		if err != nil {
			return err
		}
		if c.Undo {
			return c.undo(ctx, api, list.Discards)
		}
		return c.list(list.Discards)
	}
	w, err := c.find(ctx, api)
	if err != nil {
		return err
	}
	if c.Others {
		return c.others(ctx, api, w)
	}
	d, err := discard(ctx, api, w)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(d)
	}
	tellDiscarded([]model.Discard{d})
	return nil
}

func (c *discardCommand) others(ctx context.Context, api *client.Client, w worktree) error {
	discards, err := discardOthers(ctx, api, w)
	if c.JSON {
		return errors.Join(err, printJSON(discards))
	}
	tellDiscarded(discards)
	if len(discards) == 0 && err == nil {
		note("%s has no other attempts beside it.", w.Name)
	}
	return err
}

func discard(ctx context.Context, api *client.Client, w worktree) (d model.Discard, err error) {
	defer busy("Discarding %s", w.Name)()
	err = api.Patient().Do(ctx, "DELETE "+w.route()+"/worktree?discard=1", nil, &d)
	return d, err
}

// discardOthers returns the attempts that were discarded, and an error for those that were not.
func discardOthers(ctx context.Context, api *client.Client, w worktree) ([]model.Discard, error) {
	defer busy("Discarding the other attempts")()
	cleared := model.Cleared{Discards: []model.Discard{}}
	err := api.Patient().Do(ctx, "POST "+w.route()+"/discard-others", nil, &cleared)
	for _, kept := range cleared.Kept {
		err = errors.Join(err, fmt.Errorf("%s stays: %s", kept.Branch, kept.Detail))
	}
	return cleared.Discards, err
}

func tellDiscarded(discards []model.Discard) {
	for _, d := range discards {
		tell("Discarded %s. Its work is in %s, and `commander discard --undo %s` brings it back.",
			inline(d.Name), inline(d.Ref), shortID(d.ProjectID))
		if d.Warning != "" {
			tell("Note that %s.", inline(d.Warning))
		}
	}
}

func (c *discardCommand) list(discards []model.Discard) error {
	if c.JSON {
		return printJSON(discards)
	}
	t := table{columns: []column{{title: "id"}, {title: "name"}, {title: "discarded"}, {title: "ref", elastic: true}}}
	for _, d := range discards {
		t.add(idCell(d.ProjectID), word(d.Name), timeCell(d.DiscardedAt), word(d.Ref))
	}
	t.print()
	if len(discards) == 0 {
		note("No worktree has been discarded.")
	}
	return nil
}

func discardCandidates(discards []model.Discard) (candidates []candidate) {
	for _, d := range discards {
		names := slices.Compact([]string{d.Name, d.Branch, d.Ref})
		candidates = append(candidates, candidate{d.ProjectID, names, tilde(d.Path)})
	}
	return candidates
}

// findDiscard takes a worktree's name or id, or the id of a session that was in it. For "" it returns the newest.
func findDiscard(discards []model.Discard, typed string) (model.Discard, error) {
	if typed == "" && len(discards) > 0 {
		return discards[0], nil
	}
	hadSession := func(choice candidate, typed string) bool {
		i := slices.IndexFunc(discards, func(d model.Discard) bool { return d.ProjectID == choice.id })
		isNamed := func(session uuid.UUID) bool { return startsID(candidate{id: session}, typed) }
		return slices.ContainsFunc(discards[i].Sessions, isNamed)
	}
	if typed != "" {
		i, err := pick("discarded worktree", typed, discardCandidates(discards), hadSession)
		if err != nil {
			return model.Discard{}, err
		}
		if i >= 0 {
			return discards[i], nil
		}
	}
	return model.Discard{}, fault.NotFound("there is no such discarded worktree; `commander discard --list` lists them")
}

func (c *discardCommand) undo(ctx context.Context, api *client.Client, discards []model.Discard) error {
	discarded, err := findDiscard(discards, c.Worktree)
	if err != nil {
		return err
	}
	var restored model.Restored
	done := busy("Bringing back %s", discarded.Name)
	err = api.Patient().Do(ctx, "POST /api/discards/"+discarded.ProjectID.String()+"/undo", nil, &restored)
	done()
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(restored)
	}
	tell("Brought back %s at %s.", inline(restored.Project.Name), inline(tilde(restored.Project.Path)))
	if restored.Branch != discarded.Branch {
		tell("Its branch is now %s, as its old name was taken.", inline(restored.Branch))
	}
	if restored.Warning != "" {
		tell("Note that %s.", inline(restored.Warning))
	}
	return nil
}
