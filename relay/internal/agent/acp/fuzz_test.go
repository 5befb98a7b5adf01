package acp

import (
	"testing"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/agent/driver/drivertest"
)

func FuzzDriver(f *testing.F) {
	const begun = `{"id":1,"result":{"protocolVersion":1}}
{"id":2,"result":{"sessionId":"s","modes":{"currentModeId":"a","availableModes":[{"id":"a"},{"id":"b"}]}}}
> hello
`
	updating := func(fields string) string {
		return `{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":` + fields + "}}}\n"
	}
	drive := func(c driver.Chat) driver.Driver { return New(c, Config{ModeNotice: "MODE "}) }
	drivertest.Fuzz(f, drive,
		begun+updating(`"agent_message_chunk","content":{"text":"MODE b"}`)+
			updating(`"agent_thought_chunk","content":{"text":"a"}`)+
			updating(`"plan","entries":[{"content":"a"}]`)+
			`{"id":3,"error":{"code":429,"message":"a"}}`+"\n= b",
		begun+updating(`"tool_call","toolCallId":"c","title":"a","kind":"edit","content":[{"type":"diff"}]`)+
			`{"id":0,"method":"session/request_permission","params":{"toolCall":{"toolCallId":"c"},`+
			`"options":[{"optionId":"y","kind":"allow_once"},{"optionId":"n","kind":"reject_always"}]}}`+"\n? 1\n"+
			updating(`"tool_call_update","toolCallId":"c","status":"completed"`)+"!\n!",
		begun+`{"id":0,"method":"elicitation/create","params":{"requestedSchema":{"properties":{"a":{}}}}}
? 0 text
{"method":"$/cancel_request","params":{"requestId":0}}`,
	)
}
