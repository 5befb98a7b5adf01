import { Plus } from "lucide-react";
import { useRights } from "../api/auth";
import { dialog } from "../app/dialogs";
import { Button } from "../ui/Button";

/** For an empty view that sessions would fill. */
export function StartButton() {
  if (!useRights().control) return null;
  return (
    <Button variant="primary" icon={Plus} onClick={() => dialog.set({ kind: "newSession" })}>
      Start a session
    </Button>
  );
}
