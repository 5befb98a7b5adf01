import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { Button } from "./Button";
import { FormDialog } from "./FormDialog";

interface Props {
  verb: string;
  /** What it is done to. */
  name: string;
  run: () => Promise<unknown>;
  /** What will happen. */
  children: ReactNode;
}

/** A button for what cannot be undone, which asks first. */
export function ConfirmButton({ verb, name, run, children }: Props) {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const action = useMutation({ mutationFn: run, onSuccess: close });
  return (
    <>
      <Button aria-label={`${verb} ${name}`} onClick={() => setAsking(true)}>
        {verb}
      </Button>
      {asking && (
        <FormDialog
          title={`${verb} “${name}”?`}
          onClose={close}
          onSubmit={() => action.mutate()}
          verb={verb}
          danger
          action={action}
        >
          <p>{children}</p>
        </FormDialog>
      )}
    </>
  );
}
