import { useQuery } from "@tanstack/react-query";
import { useLayoutEffect, useRef } from "react";
import { api, body } from "../api/client";
import { ErrorNotice } from "../ui/states";
import { ofScript } from "./actions";
import type { ScriptRun } from "./queries";
import "./tasks.css";

const POLL_MS = 1000;

/** What a script has printed, as text, scrolled to its end. With `lines`, only that many of the last. */
export function Output({ projectId, run, lines }: { projectId: string; run: ScriptRun; lines?: number }) {
  const { script, session_id, state } = run;
  const { data, error } = useQuery({
    queryKey: ["output", session_id, state],
    queryFn: () => body(api.GET("/api/projects/{id}/scripts/{script}/output", ofScript(projectId, script))),
    refetchInterval: state === "running" && POLL_MS,
  });
  const text = data?.output
    .split("\n")
    .slice(lines ? -lines : 0)
    .join("\n");
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    // Newer browsers give a promise, which an effect must not return.
    box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  if (error && !data) return <ErrorNotice error={error} />;
  return (
    <pre ref={box} className="script-output" role="group" tabIndex={0} aria-label={`Output of ${script}`}>
      {text === "" ? <span className="muted">No output{state === "running" && " yet"}.</span> : text}
    </pre>
  );
}
