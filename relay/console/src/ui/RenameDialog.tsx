import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Field, Input } from "./Field";
import { FormDialog } from "./FormDialog";

interface Props {
  title: string;
  name: string;
  hint?: string;
  save: (name: string) => Promise<unknown>;
  onClose: () => void;
}

export function RenameDialog({ title, name: current, hint, save, onClose }: Props) {
  const [name, setName] = useState(current);
  const rename = useMutation({ mutationFn: () => save(name), onSuccess: onClose });
  return (
    <FormDialog title={title} onClose={onClose} onSubmit={() => rename.mutate()} verb="Rename" action={rename}>
      <Field label="Name" hint={hint}>
        <Input
          data-autofocus
          required
          maxLength={200}
          value={name}
          onFocus={(event) => event.target.select()}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}
