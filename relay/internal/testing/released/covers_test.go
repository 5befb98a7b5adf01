package released

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// losses lists what old has and now lacks or has changed. Additions are no loss.
func losses(path string, old, now any, ignored ...string) (lost []string) {
	switch old := old.(type) {
	case map[string]any:
		now, ok := now.(map[string]any)
		if !ok {
			return []string{path + " is gone"}
		}
		for key, value := range old {
			if key == "enum" && now[key] == nil { // any value is more than some
				continue
			}
			if _, isObject := value.(map[string]any); isObject || !slices.Contains(ignored, key) {
				lost = append(lost, losses(path+"."+key, value, now[key], ignored...)...)
			}
		}
	case []any:
		now, _ := now.([]any)
		for i, value := range old {
			keepsAll := func(other any) bool { return len(losses("", value, other, ignored...)) == 0 }
			if !slices.ContainsFunc(now, keepsAll) {
				lost = append(lost, fmt.Sprintf("%s[%d] is gone or has changed: %.300s", path, i, fmt.Sprint(value)))
			}
		}
	default:
		limit, _ := old.(float64)
		raised, _ := now.(float64)
		isLimit := strings.HasPrefix(path[strings.LastIndexByte(path, '.')+1:], "max") &&
			strings.HasPrefix(path, "openapi")
		if !reflect.DeepEqual(old, now) && (!isLimit || raised < limit) {
			lost = append(lost, fmt.Sprintf("%s was %v and is %v", path, old, now))
		}
	}
	return lost
}

// demands lists what a caller of each operation must send.
func demands(document any) (all []string) {
	at := func(v any, keys ...string) any {
		for _, key := range keys {
			object, _ := v.(map[string]any)
			v = object[key]
		}
		return v
	}
	var walk func(where string, v any)
	walk = func(where string, v any) {
		switch v := v.(type) {
		case []any:
			for _, item := range v {
				walk(where, item)
			}
		case map[string]any:
			if ref, ok := v["$ref"].(string); ok {
				walk(where, at(document, strings.Split(ref, "/")[1:]...))
			}
			if names, ok := v["required"].([]any); ok {
				for _, name := range names {
					all = append(all, fmt.Sprint(where, " needs ", name))
				}
			} else if v["required"] == true && v["name"] != nil {
				all = append(all, fmt.Sprint(where, " needs ", v["name"]))
			}
			for _, child := range v {
				walk(where, child)
			}
		}
	}
	for path, item := range at(document, "paths").(map[string]any) {
		for method, operation := range item.(map[string]any) {
			where := method + " " + path
			all = append(all, where, fmt.Sprint(where, " ", at(operation, "description")))
			walk(where, []any{at(operation, "parameters"), at(operation, "requestBody")})
		}
	}
	return all
}

// breaks lists how a program written against the old document could fail against the new one.
func breaks(old, now any) []string {
	found, before := losses("openapi", old, now, "description", "summary"), demands(old)
	for _, demand := range demands(now) {
		words := strings.Fields(demand)
		if slices.Contains(before, words[0]+" "+words[1]) && !slices.Contains(before, demand) {
			found = append(found, "now "+demand)
		}
	}
	return found
}

func decode(t testing.TB, data []byte) (v any) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestBreaksAreToldFromAdditions(t *testing.T) {
	const old = `{"paths": {"/a": {"post": {"summary": "Old", "description": "Needs a token.", "parameters": [{"name": "q"}],
		"requestBody": {"$ref": "#/schemas/In"}}}},
		"schemas": {"In": {"required": ["x"], "properties": {"x": {"type": "string", "maxLength": 5, "enum": ["a", "b"]}}}}}`
	for _, c := range []struct {
		from, to string
		breaks   bool
	}{
		{`"Old"`, `"New"`, false},
		{`"b"]`, `"b", "c"]`, false},
		{`, "enum": ["a", "b"]`, ``, false},
		{`5`, `6`, false},
		{`[{"name": "q"}]`, `[{"name": "p"}, {"name": "q"}]`, false},
		{`"paths": {`, `"paths": {"/b": {"get": {"parameters": [{"name": "z", "required": true}]}}, `, false},
		{`"/a"`, `"/b"`, true},
		{`, "b"]`, `]`, true},
		{`5`, `4`, true},
		{`"string"`, `"number"`, true},
		{`["x"]`, `["x", "y"]`, true},
		{`{"name": "q"}`, `{"name": "q", "required": true}`, true},
		{`a token`, `an admin`, true},
	} {
		changed := strings.Replace(old, c.from, c.to, 1)
		got := breaks(decode(t, []byte(old)), decode(t, []byte(changed)))
		if len(got) > 0 != c.breaks {
			t.Errorf("%s to %s: %q", c.from, c.to, got)
		}
	}
}
