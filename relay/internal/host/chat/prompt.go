package chat

import (
	"net/http"
	"strings"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/machine/upload"
	"commander/shared/fault"
)

// What one message may carry. In base64, its images stay under the 32 MB that the model's API takes.
const (
	maxUploads    = 20
	maxImageBytes = 16 << 20
)

// attach makes a prompt of a text and uploads. Files other than images are named in its text.
func (c *chat) attach(text string, paths []string) (driver.Prompt, error) {
	p := driver.Prompt{Text: text}
	if len(paths) > maxUploads {
		return p, badUpload("a message may have %d uploads, and this one has %d", maxUploads, len(paths))
	}
	size := 0
	for _, path := range paths {
		data, err := c.uploads.Read(c.session.ID, path)
		if err != nil {
			return p, err
		}
		kind := http.DetectContentType(data)
		if !upload.IsImage(kind) {
			p.Text = strings.TrimLeft(p.Text+"\n\nAttached file: "+path, "\n")
			continue
		}
		size += len(data)
		if size > maxImageBytes {
			return p, badUpload("a message's images may have %d MiB in all; send some in another", maxImageBytes>>20)
		}
		p.Images = append(p.Images, driver.Image{Path: path, Type: kind, Data: data})
	}
	return p, nil
}

func badUpload(format string, args ...any) error {
	return fault.Invalid(format, args...).WithCode("bad_upload")
}

// promptLocked sends a prompt, and shows it. One that has been sent already is only shown again.
func (c *chat) promptLocked(p driver.Prompt) error {
	if i := c.indexOf(p.ID); i >= 0 {
		c.sendMessageLocked(c.entries[i].Message)
		return nil
	}
	if !p.HasText() && len(p.Images) == 0 {
		return fault.Invalid("the message has no text and no upload").WithCode("empty_message")
	}
	shown, err := c.driver.Send(p)
	if err != nil {
		return err
	}
	c.hasAsked = false
	for _, image := range p.Images {
		c.notes.Images[p.ID] = append(c.notes.Images[p.ID], image.Path)
	}
	c.showLocked(shown)
	if len(p.Images) > 0 {
		c.saveNotesLocked()
	}
	return nil
}
