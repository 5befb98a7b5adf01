import type { ComponentProps } from "react";
import { Select } from "../ui/Field";
import { NO_PERSONA, type Persona } from "./queries";

interface Props extends Omit<ComponentProps<"select">, "onChange"> {
  personas: Persona[];
  /** What to call the empty value. */
  unset: string;
  /** Whether the empty value may bring a persona, so that there must be a way to have none. */
  mayInherit?: boolean;
  onChange: (name: string, persona?: Persona) => void;
}

export function PersonaSelect({ personas, unset, mayInherit, onChange, ...rest }: Props) {
  function choose(name: string) {
    const persona = personas.find((other) => other.name === name);
    onChange(name, persona);
  }
  return (
    <Select {...rest} onChange={(event) => choose(event.target.value)}>
      <option value="">{unset}</option>
      {mayInherit && <option value={NO_PERSONA}>None</option>}
      {personas.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </Select>
  );
}
