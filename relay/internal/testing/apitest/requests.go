package apitest

import "strings"

// Submit sends a prompt, and shows the screen if that is refused.
func (s Session) Submit(prompt string) {
	s.Client.T.Helper()
	if status, reply := s.Client.Try("POST "+s.Path+"/input", Body{"text": prompt, "submit": true}); status != 204 {
		s.Client.T.Fatalf("%.60q got %d %s\n%s", prompt, status, reply.Raw, s.glimpse())
	}
}

// Refuses checks that a prompt is refused with a code.
func (s Session) Refuses(prompt, code string) {
	s.Client.T.Helper()
	status, reply := s.Client.Try("POST "+s.Path+"/input", Body{"text": prompt, "submit": true})
	if status != 409 || reply.Get("code").Str != code {
		s.Client.T.Fatalf("%q got %d %s, want 409 %s\n%s", prompt, status, reply.Raw, code, s.glimpse())
	}
}

// Asks waits for a request of a kind that holds a text, and returns it.
func (s Session) Asks(kind, text string) (request JSON) {
	s.Client.T.Helper()
	Eventually(s.Client.T, func() string {
		request = s.Client.Get(s.Path + "/request").Get("request")
		if request.Get("kind").Str == kind && strings.Contains(request.Raw, text) {
			return ""
		}
		return "no " + kind + " request with " + text + ", but " + request.Raw + "\n" + s.glimpse()
	})
	return request
}

// Reply answers a request.
func (s Session) Reply(request JSON, fields Body) {
	s.Client.T.Helper()
	fields["requestId"] = request.Get("id").Str
	if status, reply := s.Client.Try("POST "+s.Path+"/answer", fields); status != 204 {
		s.Client.T.Fatalf("answering %s with %v: %d %s\n%s", request.Raw, fields, status, reply.Raw, s.glimpse())
	}
}

// Choose answers a request with the option that has a label.
func (s Session) Choose(kind, label string) {
	s.Client.T.Helper()
	request := s.Asks(kind, `"`+label+`"`)
	s.Reply(request, Body{"optionId": request.Get(`options.#(label=="` + label + `").id`).Str})
}
