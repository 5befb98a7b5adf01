import { exact, readable } from "../messages/text";
import { flagsIn, inputText, ToolInput } from "../messages/ToolInput";
import { Badge } from "../ui/Badge";
import type { ChatRequest } from "./frames";

/** The command, diff or plan that waits for approval, drawn as the conversation draws it. */
export function CallDetail({ request: { input, call } }: { request: ChatRequest }) {
  const flags = (call.command ?? call.edits) ? flagsIn(input) : [];
  const description = inputText(input, "description");
  return (
    <>
      {call.command && description && <p className="muted">{readable(description)}</p>}
      <div className="tool">
        <ToolInput tool={{ ...call, input }} whole />
      </div>
      {flags.length > 0 && (
        <div className="row">
          {flags.map((flag) => (
            <Badge key={flag} tone="warning">
              {exact(flag)}
            </Badge>
          ))}
        </div>
      )}
    </>
  );
}
