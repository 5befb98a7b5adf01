package cli

import (
	"context"
	"slices"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/fault"
	"commander/shared/model"
)

type answerCommand struct {
	Session string `arg:"" complete:"sessions" help:"Its name, or the start of its id."`
	Option  string `arg:"" optional:"" help:"An option's id or label, or one of yes, always and no. Without it, the request is printed."`
	Text    string `placeholder:"TEXT" help:"An answer in your own words, or the reason for a no. With -, standard input."`
	Request string `placeholder:"ID" help:"Answer only if this request is still the open one."`
	waitFlags
	remote
}

func (*answerCommand) Help() string {
	return "    commander answer api\n" +
		"    commander answer api yes --wait\n" +
		"    commander answer api --text \"No, keep the old tables\""
}

type openRequest struct {
	Request *model.Request `json:"request"`
}

func (c *answerCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	open, err := client.Get[openRequest](ctx, api, sessionPath(s)+"/request", nil)
	if err != nil {
		return err
	}
	if c.Option == "" && c.Text == "" {
		return c.print(s, open)
	}

	request := open.Request
	switch {
	case request == nil:
		return fault.Conflict("%s is not waiting for an answer, so nothing was pressed", label(s))
	case c.Request != "" && c.Request != request.ID:
		return model.ErrAlreadyAnswered
	}
	answer := model.Answer{RequestID: request.ID}
	if answer.OptionID, err = optionNamed(request, c.Option); err != nil {
		return err
	}
	if answer.Text, err = textOf(ctx, []string{c.Text}); err != nil {
		return err
	}
	if err := api.Do(ctx, "POST "+sessionPath(s)+"/answer", answer, nil); err != nil {
		return err
	}
	return c.finish(ctx, api, s, c.JSON)
}

func (c *answerCommand) print(s model.Session, open openRequest) error {
	if c.JSON {
		return printJSON(open)
	}
	r := open.Request
	if r == nil {
		note("%s is not waiting for an answer.", label(s))
		return nil
	}
	stdout.line("%s", stdout.paint(marked, inline(r.Title)))
	if r.Detail != "" {
		stdout.line("\n%s", inert(r.Detail))
	}
	stdout.line("")
	for _, o := range r.Options {
		stdout.line("  %s. %s", inline(o.ID), inline(describeOption(o)))
	}
	stdout.line("\n%s", stdout.paint(faint, "Request "+inline(r.ID)))
	note("To answer, run this again with an option after it.")
	return nil
}

func describeOption(o model.Option) string {
	if o.TakesText {
		return look.Option(o) + " (takes --text)"
	}
	return look.Option(o)
}

var optionKinds = map[string]string{
	"yes": model.Allow, "y": model.Allow, model.Allow: model.Allow,
	"no": model.Deny, "n": model.Deny, model.Deny: model.Deny,
	"always": model.AllowAlways, model.AllowAlways: model.AllowAlways,
}

// optionNamed returns the id of the option that a person means. A name that fits none is left for the server to refuse.
func optionNamed(r *model.Request, name string) (string, error) {
	name = strings.TrimSpace(name)
	if name == "" {
		return "", nil
	}
	kind, isKind := optionKinds[strings.ToLower(name)]
	for _, fits := range []func(model.Option) bool{
		func(o model.Option) bool { return strings.EqualFold(o.ID, strings.TrimSuffix(name, ".")) },
		func(o model.Option) bool { return strings.EqualFold(o.Label, name) },
		func(o model.Option) bool { return isKind && o.Kind == kind },
	} {
		found := slices.DeleteFunc(slices.Clone(r.Options), func(o model.Option) bool { return !fits(o) })
		if len(found) == 1 {
			return found[0].ID, nil
		}
		if len(found) > 1 {
			return "", fault.Invalid("%q fits both %s (%s) and %s (%s); give the option's id",
				name, found[0].ID, found[0].Label, found[1].ID, found[1].Label)
		}
	}
	return name, nil
}
