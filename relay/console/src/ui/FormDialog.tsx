import type { ReactNode } from "react";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./states";

interface Props {
  title: string;
  /** The text of the button that submits the form. */
  verb: string;
  /** The mutation that submitting starts. Its error is shown under the fields. */
  action: { isPending: boolean; error: unknown };
  /** The form cannot be submitted as it is. */
  disabled?: boolean;
  /** It deletes something, so Cancel has the focus at first. */
  danger?: boolean;
  /** A button for something else, at the far side of the footer. */
  aside?: ReactNode;
  onSubmit: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog with fields, Cancel, and one button that acts on them. */
export function FormDialog({ verb, action, disabled, danger, aside, children, ...dialog }: Props) {
  const footer = (
    <>
      {aside}
      <Button data-autofocus={danger || undefined} onClick={dialog.onClose}>
        Cancel
      </Button>
      <Button
        type="submit"
        variant={danger ? "danger" : "primary"}
        title="Ctrl+Enter"
        data-autofocus
        disabled={disabled}
        busy={action.isPending}
      >
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} footer={footer}>
      {children}
      <ErrorNotice error={action.error} />
    </Dialog>
  );
}
