import {
  Bot,
  ClipboardList,
  CornerDownRight,
  FilePen,
  FileText,
  Globe,
  ListChecks,
  LoaderCircle,
  MessageCircleQuestion,
  Search,
  SquareTerminal,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import { use } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api/types";
import { cx, plural } from "../lib/format";
import { Badge } from "../ui/Badge";
import { Clamped, startOf } from "./Code";
import { ThreadContext, useShortPaths, type Tool } from "./context";
import { EditStat } from "./Diff";
import { Fold } from "./Fold";
import { LongOutput, useLongOutput, type LongOutputState } from "./LongOutput";
import { exact, readable } from "./text";
import { questionsIn, textOf, ToolInput } from "./ToolInput";

const icons: [RegExp, LucideIcon][] = [
  [/web|fetch/i, Globe],
  [/grep|glob|search/i, Search],
  [/^read|view/i, FileText],
  [/agent|^task$/i, Bot],
  [/question|user_input/i, MessageCircleQuestion],
  [/plan/i, ClipboardList],
];

function iconOf({ name, command, edits, plan, todo }: Tool): LucideIcon {
  if (edits?.length) return FilePen;
  if (command) return SquareTerminal;
  if (plan ?? todo) return ListChecks;
  return name ? (icons.find(([pattern]) => pattern.test(name))?.[1] ?? Wrench) : CornerDownRight;
}

/** How much of an output shows until more is asked for. */
const PREVIEW_LINES = 14;

function Result({ id, result, long }: { id: string; result: Schemas["Result"]; long: LongOutputState }) {
  const text = readable(result.text).trimEnd();
  return (
    <div className={cx("tool-part tool-result", result.failed && !result.declined && !result.notRun && "tool-failed")}>
      {text && !long.isLong && (
        <Clamped id={`${id} result`} text={text} lines={PREVIEW_LINES}>
          {(shown) => <pre>{shown}</pre>}
        </Clamped>
      )}
      {long.isLong && !long.part && <pre>{startOf(text, PREVIEW_LINES)}…</pre>}
      <LongOutput output={long} />
      {!text && !result.images && <p className="faint">No output</p>}
      {!!result.images && <p className="faint">{plural(result.images, "image")}, not shown</p>}
      {result.spilled && !long.isLong && (
        <p className="faint">The whole output is in {exact(result.spilled)}, which an export includes.</p>
      )}
    </div>
  );
}

function Failure({ result }: { result: Schemas["Result"] }) {
  if (result.notRun) return <Badge tone="warning">Not run</Badge>;
  return result.declined ? <Badge tone="warning">Denied</Badge> : <Badge tone="danger">Failed</Badge>;
}

/** What a call is about, in the one line that shows while it is folded. */
function Gist({ tool: { plan, input, summary = "" } }: { tool: Tool }) {
  const short = useShortPaths();
  if (plan) {
    const done = plan.filter((todo) => todo.status === "completed");
    return `${done.length} of ${plan.length} done`;
  }
  const question = questionsIn(input)[0]?.question;
  return question ? readable(question) : <span className="mono">{exact(short(summary))}</span>;
}

/** `running` says that a call without a result may still get one. */
export function ToolCall({ tool, running }: { tool: Tool; running?: boolean }) {
  const { linkTo } = use(ThreadContext);

  const long = useLongOutput(tool);
  const { id, name, edits, result } = tool;
  const note = (
    <>
      {edits && <EditStat edits={edits} />}
      {result?.failed && <Failure result={result} />}
      {!result && running && <LoaderCircle className="spin" role="img" aria-label="Running" />}
    </>
  );
  return (
    <>
      <Fold
        id={id}
        icon={iconOf(tool)}
        name={exact(name ?? "Result")}
        summary={<Gist tool={tool} />}
        note={note}
        content={() => [textOf(tool.input ?? ""), tool.command, result?.text].join("\n")}
        found={!!long.part}
      >
        <div className="tool">
          <ToolInput tool={tool} />
          {result && <Result id={id} result={result} long={long} />}
        </div>
      </Fold>
      {result?.answer && (
        <p className="tool-answer">
          <span className="faint">You answered</span>
          <span dir="auto">{readable(result.answer)}</span>
        </p>
      )}
      {result?.subagent && linkTo && (
        <Link className="subagent-link" href={linkTo({ subagent: result.subagent })}>
          <CornerDownRight />
          Read the subagent’s conversation
        </Link>
      )}
    </>
  );
}
