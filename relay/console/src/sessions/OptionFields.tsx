import { useId } from "react";
import { useNodes } from "../api/queries";
import { useAgent } from "../ui/agents";
import { Field, Input, Select } from "../ui/Field";
import type { Options } from "./options";
import { ToolFields } from "./ToolFields";

export interface OptionProps {
  options: Options;
  onChange: (options: Options) => void;
}

interface FieldsProps extends OptionProps {
  /** Whose accounts to offer. Without it, those of every node. */
  node?: string;
  /** The session continues a conversation, and takes from it what is left empty. */
  hasSource?: boolean;
}

export function OptionFields({ node, options, onChange, hasSource }: FieldsProps) {
  const id = useId();
  const nodes = useNodes().data?.filter(({ name }) => !node || name === node) ?? [];
  const roots = nodes.flatMap((each) => each.roots).filter((root) => root.agent === options.agent);
  const accounts = new Set([...roots.map((root) => root.name), options.account].filter(Boolean));
  const { models, modes, custom, can } = useAgent(options.agent);
  const takesModel = modes.length > 0 || options.surface === "chat";
  const hasAccounts = can.history && !custom;
  const unset = hasSource ? "As its source" : "Default";
  const bind = (key: "account" | "model" | "permissionMode" | "args") => ({
    value: options[key],
    onChange: (event: { target: { value: string } }) => onChange({ ...options, [key]: event.target.value }),
  });
  return (
    <>
      {takesModel && (
        <div className="fields">
          <Field label="Model">
            <Input list={`${id}-models`} placeholder={unset} maxLength={200} {...bind("model")} />
          </Field>
          <Field label="Permission mode">
            <Input list={`${id}-modes`} placeholder={unset} maxLength={100} {...bind("permissionMode")} />
          </Field>
          <datalist id={`${id}-models`}>
            {models.map((value) => (
              <option key={value} value={value} />
            ))}
          </datalist>
          <datalist id={`${id}-modes`}>
            {modes.map((value) => (
              <option key={value} value={value} />
            ))}
          </datalist>
        </div>
      )}
      <div className="fields">
        {hasAccounts && (
          <Field
            label="Account"
            hint={hasSource && options.account ? "The conversation goes on under this account." : undefined}
          >
            <Select {...bind("account")}>
              <option value="">{unset}</option>
              {[...accounts].map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Field>
        )}
        <Field label="Extra arguments">
          <Input className="mono" placeholder="Quoted as in a shell" {...bind("args")} />
        </Field>
      </div>
      {takesModel && <ToolFields options={options} onChange={onChange} unset={unset} />}
    </>
  );
}
