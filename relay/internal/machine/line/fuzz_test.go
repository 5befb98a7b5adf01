package line

import (
	"bytes"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"commander/shared/fault"
)

func FuzzAMessageIsReadWithinItsLimit(f *testing.F) {
	f.Add(encode(kindValue, []byte(`{"call":"Link.Status","args":[]}`)))
	f.Add(encode(kindData, bytes.Repeat([]byte("a line\n"), 200)))
	f.Add(encode(kindEnd, []byte("null")))
	f.Fuzz(func(t *testing.T, message []byte) {
		kind, body, err := decode(bytes.NewReader(message), maxData)
		_, slowBody, slowErr := decode(iotest.OneByteReader(bytes.NewReader(message)), maxData)
		if !bytes.Equal(body, slowBody) || (err == nil) != (slowErr == nil) {
			t.Fatalf("at once it gave %q, %v, and byte by byte %q, %v", body, err, slowBody, slowErr)
		}
		if kind > kindEnd || len(body) > maxData {
			t.Fatalf("it took a message of kind %d with %d bytes", kind, len(body))
		}
	})
}

func FuzzAMessageArrivesAsItWasSent(f *testing.F) {
	f.Add([]byte(""), uint8(1))
	f.Add([]byte("long enough to be compressed"), uint8(100))
	f.Fuzz(func(t *testing.T, piece []byte, times uint8) {
		sent := bytes.Repeat(piece, int(times))
		sent = sent[:min(len(sent), maxData)]
		kind, got, err := decode(bytes.NewReader(encode(kindData, sent)), maxData)
		if err != nil || kind != kindData || !bytes.Equal(got, sent) {
			t.Fatalf("%d bytes became %d of kind %d: %v", len(sent), len(got), kind, err)
		}
	})
}

func FuzzAProblemIsAlwaysAFailureInPlainText(f *testing.F) {
	f.Add(`{"message":"a\u0000b","status":200,"code":"x","is":"not_live"}`)
	f.Add(`{"message":"gone","op":"open","path":"/a","is":"not_exist"}`)
	f.Add(`{"noProgram":{"Name":"cat"}}`)
	f.Fuzz(func(t *testing.T, body string) {
		err := endOf([]byte(body))
		if err == nil {
			t.Fatal("it is neither an end nor a failure")
		}
		if text := err.Error(); !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			t.Fatalf("it reads %q", text)
		}
		if status := fault.From(err).Status; status < http.StatusBadRequest || status == http.StatusUnauthorized {
			t.Fatalf("its status is %d", status)
		}
	})
}
