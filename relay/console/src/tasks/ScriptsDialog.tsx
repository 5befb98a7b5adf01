import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useRights } from "../api/auth";
import type { Project, Schemas } from "../api/types";
import { closeDialog } from "../app/dialogs";
import { editProject } from "../projects/actions";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Checkbox, Field, Textarea } from "../ui/Field";
import { ErrorNotice, Loaded } from "../ui/states";
import { Proposal, scriptNames } from "./Proposal";
import { scriptsQuery, tasksChanged } from "./queries";
import { ScriptButtons } from "./ScriptButtons";

const about = {
  setup: { label: "Setup", hint: "In a new worktree, before the agent starts.", example: "npm ci" },
  run: { label: "Run", hint: "Starts the dev server on $PORT.", example: "npm run dev -- --port $PORT" },
  check: { label: "Check", hint: "Tests the work, and exits with 0 if it is good.", example: "npm test" },
  teardown: { label: "Teardown", hint: "Before a worktree is removed.", example: "docker compose down" },
};

/** Sets a repository's scripts, and runs them in one of its folders. */
export function ScriptsDialog({ project }: { project: Project }) {
  const { admin } = useRights();
  const query = useQuery(scriptsQuery(project.id));
  const [edits, setEdits] = useState<Schemas["Scripts"]>({});
  const [checkEachTurn, setCheckEachTurn] = useState<boolean>();
  const save = useMutation({
    mutationFn: ({ owner, scripts }: Schemas["ProjectScripts"]) =>
      editProject(owner, { scripts: { ...scripts, ...edits }, checkEachTurn }),
    onSuccess() {
      tasksChanged();
      closeDialog();
    },
  });
  return (
    <Dialog
      title={`Scripts of ${project.name}`}
      onClose={closeDialog}
      onSubmit={() => query.data && save.mutate(query.data)}
      footer={
        admin && (
          <>
            <Button onClick={closeDialog}>Cancel</Button>
            <Button type="submit" variant="primary" busy={save.isPending} disabled={!query.data}>
              Save
            </Button>
          </>
        )
      }
    >
      <Loaded query={query}>
        {(described) => (
          <>
            <Proposal described={described} withButtons />
            <ScriptButtons projectId={project.id} scripts={described.scripts} runs={described.runs} />
            <p className="muted">
              The repository and its worktrees share these. They run in <code>sh</code>, with <code>$PORT</code> and{" "}
              <code>$MAIN_CHECKOUT</code>.
            </p>
            {scriptNames.map((name) => (
              <Field key={name} label={about[name].label} hint={about[name].hint}>
                <Textarea
                  className="mono script-field"
                  rows={1}
                  spellCheck={false}
                  autoCapitalize="off"
                  autoCorrect="off"
                  maxLength={20_000}
                  readOnly={!admin}
                  placeholder={`Such as ${about[name].example}`}
                  value={edits[name] ?? described.scripts[name] ?? ""}
                  onChange={(event) => setEdits({ ...edits, [name]: event.target.value })}
                />
              </Field>
            ))}
            <Checkbox
              label="Check a worktree after each turn"
              disabled={!admin}
              checked={checkEachTurn ?? described.checkEachTurn}
              onChange={(event) => setCheckEachTurn(event.target.checked)}
            />
          </>
        )}
      </Loaded>
      <ErrorNotice error={save.error} />
    </Dialog>
  );
}
