import { useMutation } from "@tanstack/react-query";
import type { ComponentProps } from "react";
import { Button } from "./Button";
import { toastError } from "./toast";

/** A button that is busy while its action is under way. A failure is shown as a toast. */
export function ActionButton({ action, ...rest }: ComponentProps<typeof Button> & { action: () => Promise<unknown> }) {
  const { mutate, isPending } = useMutation({ mutationFn: action, onError: toastError });
  return <Button busy={isPending} onClick={() => mutate()} {...rest} />;
}
