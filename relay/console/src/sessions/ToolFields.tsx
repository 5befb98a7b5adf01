import type { Schemas } from "../api/types";
import { Field, Select } from "../ui/Field";

/** What an agent may ask of Commander itself, as it is chosen in a form. */
export interface Tools {
  commanderTools: NonNullable<Schemas["NewSession"]["commanderTools"]> | "";
  historyScope: NonNullable<Schemas["NewSession"]["historyScope"]> | "";
}

export const noTools: Tools = { commanderTools: "", historyScope: "" };

export const hasTools = ({ commanderTools }: Partial<Tools>) => !!commanderTools && commanderTools !== "none";

const hints: Partial<Record<Tools["commanderTools"], string>> = {
  history: "It can search and read earlier conversations, with secrets masked.",
  sessions: "It can also start other agents, with no wider permissions than its own.",
};

interface Props<T> {
  options: T;
  onChange: (options: T) => void;
  /** What the choice is called that leaves it open. */
  unset: string;
}

export function ToolFields<T extends Tools>({ options, onChange, unset }: Props<T>) {
  const bind = (key: keyof Tools) => ({
    value: options[key],
    onChange: (event: { target: { value: string } }) => onChange({ ...options, [key]: event.target.value }),
  });
  return (
    <div className="fields">
      <Field label="Commander’s tools" hint={hints[options.commanderTools]}>
        <Select {...bind("commanderTools")}>
          <option value="">{unset}</option>
          <option value="none">None</option>
          <option value="history">History</option>
          <option value="sessions">History and sessions</option>
        </Select>
      </Field>
      {hasTools(options) && (
        <Field label="History it may read">
          <Select {...bind("historyScope")}>
            <option value="">{unset}</option>
            <option value="repository">Its own repository’s</option>
            <option value="all">Every project’s</option>
          </Select>
        </Field>
      )}
    </div>
  );
}
