package testkit

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// The ways in which a scripted API refuses a step, as the real one would. Each is also a prompt's keyword.
const (
	refuseLimit    = "limit"
	refuseOverload = "overload"
	refuseExpired  = "expired"
	refuseFull     = "full"
)

// refusal is a failure of one kind. The zero refusal is none.
type refusal struct {
	kind   string
	resets time.Time
}

// limit is an account's: it has an end, or a length that gives it one at its first refusal.
type limit struct {
	until  time.Time
	length time.Duration
}

// Limit refuses an account's requests until a time. An account is a bearer token, or "" for requests without one.
//
// In every API a prompt can also ask for a refusal: [limit] for two hours, [overload], [expired] for a sign-in, or
// [full] for a context. Until then, the replies of Claude and Codex say that 42% of five hours' allowance is used.
func (a *API) Limit(account string, until time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.limits[account] = limit{until: until}
}

// LimitFor is Limit for a while from the account's next request, however late a loaded machine makes that.
func (a *API) LimitFor(account string, length time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.limits[account] = limit{length: length}
}

// Reset returns when an account's limit ends. Ask about one from [API.LimitFor] only once it has refused a request.
func (a *API) Reset(account string) time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	l := a.limits[account]
	if l.until.IsZero() && l.length > 0 {
		l.until = time.Now().Add(l.length).Truncate(time.Second)
		if l.until.Second() == 0 { // Commander waits a minute longer for a reset that may lack its seconds
			l.until = l.until.Add(time.Second)
		}
		a.limits[account] = l
	}
	return l.until
}

// admit records a step of a conversation, and says how it is to be refused.
func (a *API) admit(req Request, h http.Header, heard string) (refused refusal) {
	req.Account = strings.TrimPrefix(h.Get("Authorization"), "Bearer ")
	until := a.Reset(req.Account)
	switch kind := keyword(req); {
	case time.Now().Before(until):
		refused = refusal{refuseLimit, until}
	case kind == refuseLimit, kind == refuseOverload, kind == refuseExpired, kind == refuseFull:
		refused = refusal{kind, time.Now().Add(2 * time.Hour)}
	}
	req.Refused = refused.kind != ""
	a.record(req, heard)
	return refused
}

// use returns how much of the short limit is used, and when that resets.
func (r refusal) use() (percent int, resets string) {
	if r.kind == refuseLimit {
		return 100, strconv.FormatInt(r.resets.Unix(), 10)
	}
	return 42, strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10)
}

func (r refusal) seconds() int { return int(time.Until(r.resets).Seconds()) + 1 }

// asMessagesAPI sets the headers, and reports whether it has written a failure.
func (r refusal) asMessagesAPI(w http.ResponseWriter) bool {
	const prefix = "Anthropic-Ratelimit-Unified-"
	h := w.Header()
	percent, resets := r.use()
	h.Set(prefix+"Status", "allowed")
	h.Set(prefix+"Reset", resets)
	h.Set(prefix+"Representative-Claim", "five_hour")
	h.Set(prefix+"5h-Utilization", fmt.Sprint(float64(percent)/100))
	h.Set(prefix+"5h-Reset", resets)
	fail := func(status int, kind, message string) {
		h.Set("X-Should-Retry", "false")
		writeMessagesError(w, status, kind, message)
	}
	switch r.kind {
	case refuseLimit:
		h.Set(prefix+"Status", "rejected")
		h.Set("Retry-After", strconv.Itoa(r.seconds()))
		fail(http.StatusTooManyRequests, "rate_limit_error", "This request would exceed your account's rate limit.")
	case refuseOverload:
		h.Set("Retry-After-Ms", "1")
		fail(statusOverloaded, "overloaded_error", "Overloaded")
	case refuseExpired:
		fail(http.StatusUnauthorized, "authentication_error", "OAuth token has expired.")
	case refuseFull:
		fail(http.StatusBadRequest, "invalid_request_error", "prompt is too long: 250000 tokens > 200000 maximum")
	}
	return r.kind != ""
}

// asResponsesAPI is asMessagesAPI for Codex.
func (r refusal) asResponsesAPI(w http.ResponseWriter, req *http.Request) bool {
	percent, resets := r.use()
	w.Header().Set("X-Codex-Primary-Used-Percent", strconv.Itoa(percent))
	w.Header().Set("X-Codex-Primary-Window-Minutes", "300")
	w.Header().Set("X-Codex-Primary-Reset-At", resets)
	switch r.kind {
	case refuseLimit:
		limit := object{"type": "usage_limit_reached", "plan_type": "plus", "resets_at": r.resets.Unix()}
		writeJSON(w, http.StatusTooManyRequests, object{"error": limit})
	case refuseOverload:
		writeJSON(w, http.StatusServiceUnavailable, object{"error": object{"code": "server_is_overloaded"}})
	case refuseExpired:
		writeJSON(w, http.StatusUnauthorized, object{"error": object{"message": "The token is expired."}})
	case refuseFull:
		failed := object{"error": object{"code": "context_length_exceeded", "message": "The input is too large."}}
		newStream(w, req).send("response.failed", object{"response": failed})
	}
	return r.kind != ""
}

// asGeminiAPI is asMessagesAPI for Gemini CLI.
func (r refusal) asGeminiAPI(w http.ResponseWriter) bool {
	fail := func(code int, status, message string) {
		writeJSON(w, code, object{"error": object{"code": code, "status": status, "message": message}})
	}
	switch r.kind {
	case refuseLimit:
		message := fmt.Sprintf("You exceeded your current quota. Please retry in %ds.", r.seconds())
		fail(http.StatusTooManyRequests, "RESOURCE_EXHAUSTED", message)
	case refuseOverload:
		fail(http.StatusServiceUnavailable, "UNAVAILABLE", "The model is overloaded.")
	case refuseExpired:
		fail(http.StatusBadRequest, "INVALID_ARGUMENT", "API key expired. Please renew the API key.")
	case refuseFull:
		const message = "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."
		fail(http.StatusBadRequest, "INVALID_ARGUMENT", message)
	}
	return r.kind != ""
}
