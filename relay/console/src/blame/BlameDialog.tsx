import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { useLocation } from "wouter";
import { useSession } from "../api/queries";
import { closeDialog } from "../app/dialogs";
import { IconButton } from "../ui/Button";
import { Modal } from "../ui/Dialog";
import { FileHistory, type View } from "./FileHistory";

/** The history of a file in the folder that a session works in. */
export default function BlameDialog({ sessionId, path = "" }: { sessionId: string; path?: string }) {
  const project = useSession(sessionId)?.project_id;
  const [shown, show] = useState<{ path: string; view: View }>({ path, view: "blame" });

  // Reading or forking a conversation leads elsewhere.
  const [location] = useLocation();
  const [openedAt] = useState(location);
  useEffect(() => {
    if (location !== openedAt) closeDialog();
  }, [location, openedAt]);

  return (
    <Modal title="File history" className="blame-dialog" onClose={closeDialog}>
      <div className="dialog-head">
        <h2 className="grow">File history</h2>
        <IconButton icon={X} label="Close" onClick={closeDialog} />
      </div>
      <FileHistory
        key={shown.path}
        origin={{ sessionId, project }}
        {...shown}
        onChange={(change) => show({ ...shown, ...change })}
      />
    </Modal>
  );
}
