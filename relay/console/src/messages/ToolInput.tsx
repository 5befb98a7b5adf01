import { Circle, CircleCheck, CircleDot, type LucideIcon } from "lucide-react";
import type { Schemas } from "../api/types";
import { isRecord } from "../lib/record";
import { Clamped, Highlighted } from "./Code";
import type { Tool } from "./context";
import { Diff } from "./Diff";
import { Markdown } from "./Markdown";
import { exact, readable } from "./text";

interface Question {
  question: string;
  options?: { label: string; description?: string }[];
}

export const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

/** A model writes a tool's input, so it may have any shape. */
export function inputText(input: unknown, key: string): string | undefined {
  const value = isRecord(input) ? input[key] : undefined;
  return typeof value === "string" ? value : undefined;
}

const listIn = (input: unknown, key: string): unknown[] =>
  isRecord(input) && Array.isArray(input[key]) ? input[key] : [];

/** The switches that are on, such as replace_all, which a command or a diff does not show. */
export const flagsIn = (input: unknown) =>
  isRecord(input) ? Object.keys(input).filter((key) => input[key] === true) : [];

export const questionsIn = (input: unknown): Question[] =>
  listIn(input, "questions").map((item) => ({
    question: inputText(item, "question") ?? "",
    options: listIn(item, "options").map((option) => ({
      label: inputText(option, "label") ?? "",
      description: inputText(option, "description"),
    })),
  }));

/** The input as named fields. One that is no object is a single field. */
function fieldsOf(input: unknown): [name: string, value: unknown][] {
  if (isRecord(input)) return Object.entries(input);
  return input == null ? [] : [["input", input]];
}

const todoIcons: Record<string, LucideIcon | undefined> = { completed: CircleCheck, in_progress: CircleDot };

function Todos({ todos }: { todos: Schemas["Todo"][] }) {
  return (
    <ul className="todos">
      {todos.map(({ text = "", status = "pending" }, i) => {
        const Icon = todoIcons[status] ?? Circle;
        return (
          <li key={i} data-status={status}>
            <Icon role="img" aria-label={status.replace("_", " ")} />
            {readable(text)}
          </li>
        );
      })}
    </ul>
  );
}

/** What the call asks for. `whole` cuts nothing short, for someone who has to approve it. */
export function ToolInput({ tool, whole }: { tool: Tool; whole?: boolean }) {
  const { id, input, command, edits, plan } = tool;
  function block(key: string, text: string, language?: string) {
    const code = (shown: string) => (
      <pre>
        <Highlighted code={shown} language={language} />
      </pre>
    );
    return whole ? (
      code(exact(text))
    ) : (
      <Clamped id={`${id} ${key}`} text={exact(text)} lines={16}>
        {code}
      </Clamped>
    );
  }
  const proposal = inputText(input, "plan");
  const questions = questionsIn(input);
  if (edits?.length) return edits.map((edit, i) => <Diff key={i} edit={edit} id={whole ? undefined : `${id} ${i}`} />);
  if (command) return <div className="tool-part tool-command">{block("command", command, "bash")}</div>;
  if (plan)
    return (
      <div className="tool-part">
        <Todos todos={plan} />
      </div>
    );
  if (proposal)
    return (
      <div className="tool-part">
        <Markdown text={proposal} />
      </div>
    );
  if (questions.length > 0) {
    return questions.map(({ question, options = [] }, i) => (
      <div key={i} className="tool-part">
        <p>{readable(question)}</p>
        <p className="faint">{readable(options.map((option) => option.label).join(" · "))}</p>
      </div>
    ));
  }
  const fields = fieldsOf(input);
  if (fields.length === 0) return null;
  return (
    <dl className="tool-part tool-fields">
      {fields.map(([key, value]) => (
        <div key={key}>
          <dt>{exact(key)}</dt>
          <dd>{block(key, textOf(value))}</dd>
        </div>
      ))}
    </dl>
  );
}
