import { useMutation } from "@tanstack/react-query";
import { CircleCheck, CircleSlash, FolderPlus, Play, SquareTerminal } from "lucide-react";
import { lazy } from "react";
import { useRights } from "../api/auth";
import { api, body } from "../api/client";
import { useProjects, useSessions } from "../api/queries";
import type { Session } from "../api/types";
import { useFailedAttempts } from "../inbox/attempts";
import { Inbox } from "../inbox/Inbox";
import { usePhone } from "../lib/device";
import { plural } from "../lib/format";
import { useStore } from "../lib/store";
import { ProjectList } from "../projects/ProjectList";
import { placeOf } from "../projects/tree";
import { withTypedAnswer } from "../requests/typed";
import { ProblemNotice } from "../schedules/ProblemNotice";
import { useTroubledSchedules } from "../schedules/queries";
import { SessionRow } from "../sessions/SessionRow";
import { StartButton } from "../sessions/StartButton";
import { byLatestActivity, needingYou } from "../sessions/status";
import { Button } from "../ui/Button";
import { OnDemand } from "../ui/OnDemand";
import { Page } from "../ui/Page";
import { Empty, ErrorNotice, Loaded, Notice } from "../ui/states";
import { dialog } from "./dialogs";
import { GlobalButtons } from "./Sidebar";

const KnownRepositories = lazy(() => import("../projects/KnownRepositories"));

const RECENT = 6;

export function Home() {
  const phone = usePhone();
  const projects = useProjects();
  const sessions = useSessions();
  const troubled = useTroubledSchedules();
  return (
    <Page title="Needs you" actions={phone && <GlobalButtons />}>
      {troubled.length > 0 && (
        <div className="stack">
          {troubled.map((schedule) => (
            <ProblemNotice key={schedule.id} schedule={schedule} />
          ))}
        </div>
      )}
      <Loaded query={projects}>
        {({ length }) =>
          length === 0 ? <Welcome /> : <Loaded query={sessions}>{(all) => <Overview sessions={all} />}</Loaded>
        }
      </Loaded>
      {phone && !!projects.data?.length && <ProjectList />}
    </Page>
  );
}

function Welcome() {
  const { admin, control } = useRights();
  const add = (
    <Button variant="primary" icon={FolderPlus} onClick={() => dialog.set({ kind: "addProject" })}>
      Pick a folder
    </Button>
  );
  return (
    <div>
      <Empty icon={SquareTerminal} title="Welcome to Commander" actions={admin && add}>
        Run a coding agent or a shell in any folder. Sessions carry on when you close this page.
      </Empty>
      <OnDemand>{admin && control && <KnownRepositories />}</OnDemand>
    </div>
  );
}

function Overview({ sessions }: { sessions: Session[] }) {
  const { control } = useRights();
  const phone = usePhone();
  const failed = useFailedAttempts();
  const hasOtherNeeds = useTroubledSchedules().length > 0;
  const typedFor = useStore(withTypedAnswer);
  // A row that has unsent text stays where it was, also once its request has closed.
  const asking = sessions.filter((s) => s.state !== "trashed" && (s.requestId || typedFor.includes(s.id)));
  const needing = [...new Set([...asking, ...needingYou(sessions)])];
  const rest = sessions.filter((s) => s.state === "open" && !needing.includes(s)).sort(byLatestActivity);
  const working = rest.filter((s) => s.activity === "working");
  if (needing.length + failed.length + rest.length === 0) {
    return (
      <Empty icon={SquareTerminal} title="No open sessions" actions={<StartButton />}>
        Sessions that wait, finish or fail while you are away appear here.
      </Empty>
    );
  }
  return (
    <>
      <div className="stack">
        {control && <Interrupted count={needing.filter((s) => s.unread === "interrupted").length} />}
        {needing.length + failed.length > 0 ? (
          <Inbox sessions={needing} failed={failed} />
        ) : (
          <div className="card all-clear">
            <CircleCheck />
            <div>
              <h2>{hasOtherNeeds ? "No session needs you" : "Nothing needs you"}</h2>
              <p className="muted">
                {working.length > 0 ? `${plural(working.length, "session")} at work.` : "No session is waiting."}
              </p>
            </div>
          </div>
        )}
      </div>
      {!phone && <Group title="Working" sessions={working} />}
      {!phone && <Group title="Recent" sessions={rest.filter((s) => !working.includes(s)).slice(0, RECENT)} />}
    </>
  );
}

function Interrupted({ count }: { count: number }) {
  const resume = useMutation({
    mutationFn: () => body(api.POST("/api/sessions/resume-interrupted", { body: { continue: true } })),
  });
  if (count === 0) return null;
  return (
    <>
      <Notice
        tone="warning"
        icon={CircleSlash}
        actions={
          <Button icon={Play} busy={resume.isPending} onClick={() => resume.mutate()}>
            Resume all
          </Button>
        }
      >
        A restart interrupted {plural(count, "session")} in the middle of a turn.
      </Notice>
      <ErrorNotice error={resume.error} />
      {resume.data?.failures.map(({ sessionId, name, detail }) => (
        <ErrorNotice key={sessionId} error={`“${name}” did not resume: ${detail}`} />
      ))}
    </>
  );
}

function Group({ title, sessions }: { title: string; sessions: Session[] }) {
  if (sessions.length === 0) return null;
  return (
    <div>
      <div className="list-head">
        <h2>{title}</h2>
      </div>
      <Rows label={title} sessions={sessions} />
    </div>
  );
}

function Rows({ label, sessions }: { label: string; sessions: Session[] }) {
  const projects = useProjects().data;
  return (
    <ul className="card session-list home-list" aria-label={label}>
      {sessions.map((session) => (
        <SessionRow key={session.id} session={session} place={placeOf(session.project_id, projects)} />
      ))}
    </ul>
  );
}
