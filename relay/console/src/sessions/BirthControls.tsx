// The parts of the form for a new session that choose how it begins.
import { FilePlus2, GitFork, History, Link2, LoaderCircle } from "lucide-react";
import { formatAgo, joinFacts } from "../lib/format";
import { Button } from "../ui/Button";
import { Field, Select } from "../ui/Field";
import { Notice } from "../ui/states";
import { mainBirth, otherBirths, type Birth, type Circumstances } from "./birth";
import { SessionName } from "./SessionName";
import type { SessionSource } from "./source";

const looks = {
  blank: { icon: FilePlus2, button: "Start blank" },
  fork: { icon: GitFork, button: "Fork" },
  resume: { icon: History, button: "Resume" },
  attach: { icon: Link2, button: "Attach" },
};

const explanations = {
  fork: { verb: "Forks", remark: "The original stays as it is." },
  resume: { verb: "Resumes", remark: "It carries on where it stopped." },
  attach: { verb: "Attaches to", remark: "A background worker is running it." },
};

interface ButtonsProps {
  circumstances: Circumstances;
  /** The birth that is under way. */
  starting?: Birth;
  onStart: (birth: Birth) => void;
}

/** The main button submits the form, and the others call onStart. */
export function BirthButtons({ circumstances, starting, onStart }: ButtonsProps) {
  const main = mainBirth(circumstances);
  const stateOf = (birth?: Birth) => ({
    icon: looks[birth ?? "blank"].icon,
    busy: !!starting && starting === birth,
    disabled: !birth || (!!starting && starting !== birth),
  });
  return (
    <>
      {otherBirths(circumstances).map((birth) => (
        <Button
          key={birth}
          {...stateOf(birth)}
          onClick={(event) => event.currentTarget.form?.reportValidity() && onStart(birth)}
        >
          {looks[birth].button}
        </Button>
      ))}
      <Button type="submit" variant="primary" title="Ctrl+Enter" {...stateOf(main)}>
        {circumstances.can.history && main ? looks[main].button : "Start"}
      </Button>
    </>
  );
}

/** Says what the main button will do. */
export function BirthPreview({ birth, source }: { birth?: Birth; source: SessionSource }) {
  return (
    <div className="birth-preview">
      <Notice tone="accent" icon={birth ? looks[birth].icon : LoaderCircle}>
        {birth ? <Explanation birth={birth} source={source} /> : "Looking for a conversation to continue…"}
      </Notice>
    </div>
  );
}

function Explanation({ birth, source }: { birth: Birth; source: SessionSource }) {
  const title = source.title ?? `conversation ${source.id?.slice(0, 8) ?? ""}`;
  const name = <strong>{source.openSession ? <SessionName session={source.openSession} /> : title}</strong>;
  if (birth === "blank" && !source.id) return "Starts blank, with no earlier conversation.";
  if (birth === "blank") return <>Starts blank, unless you choose to continue {name}.</>;
  const { verb, remark } = explanations[birth];
  return (
    <>
      {verb} {name}. <span className="muted">{remark}</span>
    </>
  );
}

export function SourceField({ source: { offered, picked, pick } }: { source: SessionSource }) {
  if (offered.length === 0) return null;
  return (
    <Field label="Conversation to fork or resume">
      <Select value={picked?.copy ?? ""} onChange={(event) => pick(event.target.value)}>
        <option value="">Automatic</option>
        {offered.map(({ copy, title, lastTs }) => (
          <option key={copy} value={copy}>
            {joinFacts([title, lastTs && formatAgo(lastTs)])}
          </option>
        ))}
      </Select>
    </Field>
  );
}
