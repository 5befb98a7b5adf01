import { useMutation, useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { useEffect } from "react";
import { api, body, byId } from "../api/client";
import { formatAgo } from "../lib/format";
import { exact } from "../messages/text";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Empty, ErrorNotice, Loaded } from "../ui/states";
import { withdrawToasts } from "../ui/toast";
import { revertsOf, undoRevert } from "./actions";

export function RevertsDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const query = useQuery({
    queryKey: ["changes", id, "reverts"],
    queryFn: () => body(api.GET("/api/sessions/{id}/reverts", byId(id))),
    gcTime: 0,
  });
  useEffect(() => withdrawToasts(revertsOf(id)), [id]); // they would cover the buttons that do the same
  const undo = useMutation({ mutationFn: (revert: string) => undoRevert(id, revert) });
  return (
    <Dialog title="Reverted files" onClose={onClose}>
      <ErrorNotice error={undo.error} />
      <Loaded query={query}>
        {({ reverts }) =>
          reverts.length === 0 ? (
            <Empty icon={Undo2} title="No reverted files">
              A file that you revert is kept, and can be restored here.
            </Empty>
          ) : (
            <ul className="comment-list">
              {reverts.map((revert) => (
                <li key={revert.id} className="row">
                  <span className="grow change-path">{exact(revert.path)}</span>
                  <span className="faint">{formatAgo(revert.revertedAt)}</span>
                  <Button busy={undo.isPending && undo.variables === revert.id} onClick={() => undo.mutate(revert.id)}>
                    Restore
                  </Button>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Dialog>
  );
}
