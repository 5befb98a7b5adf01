package wire_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"commander/shared/model/wire"
)

const (
	id       = `"7b0e4a52-6f0b-4a4e-9d0c-3f6f6d1b2c9e"`
	message  = `{"messageId":"m","role":"user","text":"a < b","images":1,"uploads":["/u/a.png"]}`
	settings = `"model":"sonnet","permissionMode":"plan","models":[{"value":"v","displayName":"V","description":"d"}]`
	request  = `"requestId":"r","kind":"permission","tool":"Bash","input":{"command":"ls"},` +
		`"call":{"id":"c","name":"Bash"},"remember":"","truncated":false`
)

// released has each frame as the first release wrote or read it, empty fields and nulls included.
var released = []string{
	`{"type":"snapshot","data":"\u001b[Hé","cols":80,"rows":24}`,
	`{"type":"snapshot","data":"","cols":0,"rows":0}`,
	`{"type":"output","data":"a\r\n"}`,
	`{"cols":100,"rows":30,"type":"resized"}`,
	`{"type":"status","process":"parked","activity":null,"waitingFor":null,"request":null,` +
		`"claude_session_id":null,"viewers":0}`,
	`{"type":"status","process":"live","activity":"waiting","waitingFor":"trust","claude_session_id":` + id +
		`,"viewers":2,"request":{"id":"r","kind":"trust","title":"Trust?","detail":"","options":[],"takesText":false}}`,
	`{"type":"session_dead","reason":"parked","exitCode":null,"message":""}`,
	`{"type":"session_dead","reason":"exited","exitCode":3,"message":"no"}`,
	`{"type":"error","code":"read_only","message":"no"}`,
	`{"type":"input","data":"x"}`,
	`{"type":"resize","cols":80,"rows":24}`,
	`{"type":"resize","cols":80,"rows":24,"take":true}`,
	`{"type":"revive"}`,
	`{"type":"focus","visible":false}`,

	`{"type":"chat_history","messages":[],"requests":[],"partial":{"text":"","thinking":""},"truncated":false,` +
		`"model":"","permissionMode":"","models":[]}`,
	`{"type":"chat_history","messages":[` + message + `],"requests":[{` + request + `}],` +
		`"partial":{"text":"t","thinking":"h"},"truncated":true,` + settings + `}`,
	`{"type":"chat_delta","text":"t"}`,
	`{"type":"chat_delta","text":"","thinking":"h"}`,
	`{"type":"chat_message","message":` + message + `}`,
	`{"type":"chat_request",` + request + `}`,
	`{"type":"chat_resolved","requestId":"r","outcome":"cancelled"}`,
	`{"type":"chat_settings",` + settings + `}`,
	`{"type":"chat_send","text":"t"}`,
	`{"type":"chat_send","text":"t","uploads":["/u/a.png"],"messageId":` + id + `}`,
	`{"type":"chat_answer","requestId":"r","allow":false,"reason":"no"}`,
	`{"type":"chat_answer","requestId":"r","allow":true,"remember":true,"answers":{"q":"a"}}`,
	`{"type":"chat_set","model":"sonnet"}`,
	`{"type":"chat_set","permissionMode":"plan"}`,
	`{"type":"chat_interrupt"}`,

	`{"type":"session","session":{"id":` + id + `,"name":"n"}}`, // its other fields are those of the REST API
	`{"type":"session_removed","id":` + id + `}`,
	`{"type":"project","id":` + id + `}`,
	`{"type":"conversation","id":"00000000-0000-0000-0000-000000000000"}`,
	`{"type":"resync"}`,
}

// keeps reports whether now has all that old has. Frames may gain fields.
func keeps(old, now any) bool {
	switch old := old.(type) {
	case map[string]any:
		now, ok := now.(map[string]any)
		for key, value := range old {
			if other, has := now[key]; !has || !keeps(value, other) {
				return false
			}
		}
		return ok
	case []any:
		now, ok := now.([]any)
		if !ok || len(now) != len(old) {
			return false
		}
		for i := range old {
			if !keeps(old[i], now[i]) {
				return false
			}
		}
		return true
	}
	return old == now
}

func parse(t *testing.T, data []byte) (v any) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return v
}

func TestFramesTravelAsReleased(t *testing.T) {
	for _, text := range released {
		f, err := wire.Decode([]byte(text))
		if _, unknown := f.(wire.Unknown); err != nil || unknown {
			t.Errorf("%s is read as %#v, with error %v", text, f, err)
			continue
		}
		if now := wire.Encode(f); !keeps(parse(t, []byte(text)), parse(t, now)) {
			t.Errorf("%s is now written as %s", text, now)
		}
	}
}

func TestEachFrameHasATypeOfItsOwn(t *testing.T) {
	for _, group := range wire.Groups() {
		for _, f := range group.Frames {
			if got, err := wire.Decode(wire.Encode(f)); reflect.TypeOf(got) != reflect.TypeOf(f) {
				t.Errorf("a %T comes back as a %T, with error %v", f, got, err)
			}
		}
	}
}

func TestOutputCanBeWrittenInPieces(t *testing.T) {
	want := wire.OutputStart + `<a>\n` + wire.OutputEnd
	if got := wire.Encode(wire.Output{Data: "<a>\n"}); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALaterFrameIsNoError(t *testing.T) {
	f, err := wire.Decode([]byte(`{"type":"later","data":5}`))
	if f != (wire.Unknown{Type: "later"}) || err != nil {
		t.Errorf("got %#v, with error %v", f, err)
	}
}

func FuzzFrames(f *testing.F) {
	for _, text := range released {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		frame, err := wire.Decode(data)
		if _, isUnknown := frame.(wire.Unknown); err != nil || isUnknown {
			return
		}
		written := wire.Encode(frame)
		again, err := wire.Decode(written)
		if err != nil || !bytes.Equal(wire.Encode(again), written) {
			t.Errorf("it is written as %s, and that is read as %#v, with error %v", written, again, err)
		}
	})
}
