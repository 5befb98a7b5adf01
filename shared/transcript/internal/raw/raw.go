// Package raw reads JSON in place. [Record] checks a line and lists its fields in one pass, and a [Value] decodes
// only the parts that are asked for.
//
// Most of a transcript is strings that the index never looks at. They are stepped over from quote to quote, where
// gjson's ForEach would unescape each one, and their escapes are not checked. No input makes a method panic.
package raw

import (
	"encoding/json"
	"iter"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 256

// What [Record] returns in place of a length.
const (
	Broken  = -1
	TooDeep = -2
)

// Value is the text of one JSON value. The zero Value is an absent one, and reads as empty.
type Value string

// Field is one member of an object.
type Field struct {
	Key   string
	Value Value
}

// Object is the members of an object, in order.
type Object []Field

// Get returns the first member with that key.
func (o Object) Get(key string) Value {
	for i := range o {
		if o[i].Key == key {
			return o[i].Value
		}
	}
	return ""
}

// Record reads the object that s starts with into fields, and returns its length, Broken or TooDeep.
func Record(s string, fields *Object) int {
	*fields = (*fields)[:0]
	if !strings.HasPrefix(s, "{") {
		return Broken
	}
	return members(s, 0, 1, func(key string, v Value) bool {
		*fields = append(*fields, Field{key, v})
		return true
	})
}

// Fields yields the members of an object, and nothing for any other value.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.IsObject() {
			members(string(v), 0, 1, yield)
		}
	}
}

// Items yields the elements of an array, and nothing for any other value.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if strings.HasPrefix(string(v), "[") {
			members(string(v), 0, 1, func(_ string, item Value) bool { return yield(item) })
		}
	}
}

// Object lists the members of an object, for a caller that wants several.
// It is short enough to be inlined, so that the list is on its caller's stack.
func (v Value) Object() Object { return v.appendFields(make(Object, 0, 12)) }

func (v Value) appendFields(fields Object) Object {
	for key, value := range v.Fields() {
		fields = append(fields, Field{key, value})
	}
	return fields
}

// Get returns one member, reading no further than its end.
func (v Value) Get(key string) Value {
	for k, value := range v.Fields() {
		if k == key {
			return value
		}
	}
	return ""
}

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return strings.HasPrefix(string(v), "{") }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return len(v) >= 2 && v[0] == '"' }

// True reports whether v is the literal true.
func (v Value) True() bool { return v == "true" }

// Word returns a string as it is written, for comparing with a constant. It must not be kept, as the line's memory
// is used again.
func (v Value) Word() string {
	if !v.IsString() {
		return ""
	}
	return string(v[1 : len(v)-1])
}

// Text returns a copy of a string, as valid UTF-8 without NUL.
func (v Value) Text() string {
	return Clean(unescape(v.Word()))
}

// KeyText is [Value.Text] for an object's key, which [Value.Fields] gives as it is written.
func KeyText(key string) string { return Clean(unescape(key)) }

// Name returns a string that serves as a key or a label, or "" if it is too long to be one.
func (v Value) Name() string {
	const longest = 256
	if len(v) > longest {
		return ""
	}
	return v.Text()
}

// Count returns a number from 0 up to 2^40, so that sums cannot overflow, and 0 for anything else. A gateway may
// have written it as 12.0 or "12".
func (v Value) Count() int64 {
	if v == "" {
		return 0
	}
	n, err := strconv.ParseFloat(strings.Trim(string(v), `"`), 64)
	if err == nil && n >= 0 && n < 1<<40 {
		return int64(n)
	}
	return 0
}

// Time returns an ISO 8601 time that has a zone, in UTC, or the zero time.
func (v Value) Time() time.Time {
	if !v.IsString() {
		return time.Time{}
	}
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		t, err := time.Parse(layout, strings.Replace(v.Word(), " ", "T", 1))
		t = t.UTC()
		if err == nil && t.Year() >= 1970 && t.Year() <= 9999 {
			return t
		}
	}
	return time.Time{}
}

// Strings returns every string inside v, one a line and without the keys.
func (v Value) Strings() string {
	if v.IsString() {
		return v.Text()
	}
	var found []string
	add := func(inner Value) {
		if s := inner.Strings(); s != "" {
			found = append(found, s)
		}
	}
	for _, inner := range v.Fields() {
		add(inner)
	}
	for inner := range v.Items() {
		add(inner)
	}
	return strings.Join(found, "\n")
}

// Any returns v as values that encoding/json can always encode, with every string cleaned as by Text.
func (v Value) Any() any {
	switch {
	case v.IsString():
		return v.Text()
	case v.IsObject():
		object := map[string]any{}
		for key, inner := range v.Fields() {
			object[KeyText(key)] = inner.Any()
		}
		return object
	case strings.HasPrefix(string(v), "["):
		array := []any{}
		for inner := range v.Items() {
			array = append(array, inner.Any())
		}
		return array
	case json.Valid([]byte(v)):
		return json.RawMessage(v)
	}
	return nil
}

// Embedded returns the object that a string holds as JSON text, or else v itself.
func (v Value) Embedded() Value {
	if text := strings.TrimSpace(v.Text()); Value(text).IsObject() && skip(text, 0, 0) == len(text) {
		return Value(text)
	}
	return v
}

// Clean replaces NUL and invalid UTF-8, which Postgres refuses, with U+FFFD.
func Clean(s string) string {
	if !utf8.ValidString(s) { // several times faster than ToValidUTF8 on text that needs nothing
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	return strings.ReplaceAll(s, "\x00", "\uFFFD")
}
