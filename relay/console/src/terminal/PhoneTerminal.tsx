import { Maximize2, WrapText } from "lucide-react";
import { useState } from "react";
import { useRights } from "../api/auth";
import { RequestCard } from "../requests/RequestCard";
import { LinkNotice } from "../sessions/LinkNotice";
import type { SurfaceProps } from "../sessions/surface";
import { Button } from "../ui/Button";
import { Loading } from "../ui/states";
import { Composer } from "./Composer";
import { useEmulator } from "./emulator";
import { LiveText, useLines } from "./LiveText";
import "./phone.css";
import { Screen } from "./Screen";

/**
 * Until it is told to fit, a phone asks for no size, so even its typing leaves
 * the desktop's terminal alone. A socket's wish cannot be withdrawn, so each
 * mode has its own.
 */
export default function PhoneTerminal(props: SurfaceProps) {
  const [fitted, setFitted] = useState(false);
  return <Mode key={String(fitted)} {...props} fitted={fitted} onToggle={() => setFitted(!fitted)} />;
}

function Mode({ fitted, onToggle, ...props }: SurfaceProps & { fitted: boolean; onToggle: () => void }) {
  const { session, shown } = props;
  const { control } = useRights();
  const emulator = useEmulator(session, shown);
  const { terminal, link, size } = emulator;
  const lines = useLines(terminal);
  const request = (!link.dead && link.status?.request) || undefined;
  const fitLabel = control ? "Fit to screen" : "Exact view";
  return (
    <>
      <div className="phone-bar">
        <span className="grow faint">
          {size && `${size.cols}×${size.rows}, ${fitted ? "exact" : "wrapped for reading"}`}
        </span>
        <Button variant="ghost" icon={fitted ? WrapText : Maximize2} onClick={onToggle}>
          {fitted ? "Wrap text" : fitLabel}
        </Button>
      </div>
      {fitted ? terminal && <Screen {...props} terminal={terminal} emulator={emulator} /> : <LiveText lines={lines} />}
      {link.connection.state === "connecting" && (
        <div className="terminal-wait">
          <Loading label="Connecting" />
        </div>
      )}
      <LinkNotice session={session} link={link} />
      <div className="phone-request">
        <RequestCard sessionId={session.id} request={request} stale={link.connection.state !== "open"} />
      </div>
      {control && <Composer session={session} emulator={emulator} request={request} />}
    </>
  );
}
