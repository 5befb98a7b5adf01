package cli

import (
	"embed"
	"io"
	"strings"
	"text/template"

	"github.com/alecthomas/kong"
)

//go:embed reference
var referenceTemplates embed.FS

// referenceCommand prints every command and flag, for docs/reference/commands.md and for the packages' manual page.
type referenceCommand struct {
	Format string `arg:"" enum:"markdown,man"`
}

func (c *referenceCommand) Run(parsed *kong.Context) error {
	return writeReference(stdout, c.Format, parsed.Model.Node)
}

type referenceEntry struct{ Form, Help string }

type referenceSection struct {
	Name, Usage, Help string
	Entries           []referenceEntry
}

var (
	markdownText = strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`)
	// Each line of text in the template begins with \&, so that none can be a request.
	roffText = strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n", " ")
)

func writeReference(w io.Writer, format string, root *kong.Node) error {
	escapes := template.FuncMap{"markdown": markdownText.Replace, "roff": roffText.Replace}
	page, err := template.New(format).Funcs(escapes).ParseFS(referenceTemplates, "reference/"+format)
	if err != nil {
		return err
	}
	var content struct {
		Commands []referenceSection
		Common   []referenceEntry
	}
	for _, command := range root.Leaves(true) {
		own, common := referenceEntries(command)
		section := referenceSection{Name: plainPath(command), Help: command.Help, Entries: own}
		section.Usage = section.Name
		for _, operand := range command.Positional {
			section.Usage += " " + operand.Summary()
		}
		content.Commands = append(content.Commands, section)
		if content.Common == nil {
			content.Common = common
		}
	}
	return page.Execute(w, content)
}

// plainPath is a command's words, without their aliases.
func plainPath(command *kong.Node) string {
	if command.Parent == nil {
		return command.Name
	}
	return plainPath(command.Parent) + " " + command.Name
}

func referenceEntries(command *kong.Node) (own, common []referenceEntry) {
	for _, operand := range command.Positional {
		own = append(own, referenceEntry{operand.Summary(), operand.Help})
	}
	for _, flag := range command.Flags {
		entry := referenceEntry{flag.String(), flag.Help}
		switch {
		case flag.Hidden:
		case flag.Group != nil && flag.Group.Key == "Common flags":
			common = append(common, entry)
		default:
			own = append(own, entry)
		}
	}
	return own, common
}
