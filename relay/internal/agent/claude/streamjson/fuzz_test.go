package streamjson

import (
	"testing"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/agent/driver/drivertest"
)

func FuzzDriver(f *testing.F) {
	const begun = `{"type":"control_response","response":{"request_id":"$ID","response":{"models":[{"value":"a"}]}}}
> hello
{"type":"command_lifecycle","command_uuid":"p1","state":"started"}
{"type":"system","subtype":"init","model":"a"}
`
	asking := func(request string) string {
		return begun + `{"type":"control_request","request_id":"r","request":` + request + "}\n"
	}
	drive := func(c driver.Chat) driver.Driver { return New(c, []string{"default", "plan"}) }
	drivertest.Fuzz(f, drive,
		begun+`{"type":"stream_event","event":{"type":"message_start","delta":{"text":"a"}}}
{"type":"assistant","uuid":"a","message":{"content":[{"type":"text","text":"a"}]}}
{"type":"system","subtype":"api_retry","attempt":1,"error_status":529}
= plan
!
{"type":"result","is_error":true,"errors":["a"],"num_turns":1}`,
		`{"type":"rate_limit_event","rate_limit_info":{"unifiedWindows":{"five_hour":{"utilization":1,"resetsAt":9}}}}`,
		`{"type":"rate_limit_event","rate_limit_info":`+
			`{"unifiedWindows":{"seven_day":{"utilization":1e308,"resetsAt":9}}}}`,
		asking(toolAsk("Edit", `{"file_path":"/f","old_string":"a","new_string":"b"}`))+"? 1",
		asking(toolAsk("AskUserQuestion", `{"questions":[{"multiSelect":true,"options":[{"label":"A"}]}]}`))+"? 1\n? 2",
		asking(`{"subtype":"elicitation","requested_schema":{"properties":{"a":{"type":"integer","minimum":1},`+
			`"b":{"type":"array","default":["x"],"items":{"enum":["x"]}}}}}`)+"? 0 3\n? 2\n? 1",
	)
}
