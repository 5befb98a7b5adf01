package appserver

import (
	"testing"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/agent/driver/drivertest"
)

func FuzzDriver(f *testing.F) {
	const begun = `{"id":1,"result":{}}
{"id":2,"result":{"thread":{"id":"01900000-0000-7000-8000-000000000001"},"model":"a"}}
> hello
{"method":"turn/started","params":{"turn":{"id":"t"}}}
`
	drive := func(c driver.Chat) driver.Driver { return New(c, Config{}) }
	drivertest.Fuzz(f, drive,
		begun+`{"method":"item/plan/delta","params":{"delta":"a"}}
{"method":"item/completed","params":{"item":{"type":"plan","id":"1","text":"a"}}}
{"method":"turn/completed","params":{"turn":{"id":"t","status":"completed"}}}
? 1
= plan`,
		begun+`{"method":"item/started","params":{"item":{"type":"fileChange","id":"1","changes":[{"path":"/f"}]}}}
{"id":0,"method":"item/fileChange/requestApproval","params":{"itemId":"1"}}
{"id":1,"method":"item/commandExecution/requestApproval","params":{"command":"/bin/sh -c ls"}}
? 3 no
{"method":"serverRequest/resolved","params":{"requestId":1}}
!
!`,
		begun+`{"id":0,"method":"item/tool/requestUserInput","params":{"questions":[{"options":[{"label":"A"}]}]}}
{"id":1,"method":"mcpServer/elicitation/request","params":{"mode":"url","url":"u"}}
{"method":"turn/started","params":{"threadId":"other","turn":{"id":"s"}}}
{"method":"error","params":{"willRetry":true,"error":{"message":"a"}}}
? 1`,
	)
}
