import { Square, SquareCheck } from "lucide-react";
import { useId } from "react";
import { exact } from "../messages/text";
import { Button } from "../ui/Button";
import type { Option } from "./rules";

interface Props {
  options: Option[];
  /** Taps are ignored. Unlike with `disabled`, the focus stays where it is. */
  locked: boolean;
  onChoose: (option: Option) => void;
}

/** Only an option that is switched on and off has a box. */
function boxOf({ checked }: Option) {
  if (checked === undefined) return undefined;
  return checked ? SquareCheck : Square;
}

export function Options({ options, locked, onChoose }: Props) {
  const id = useId();
  const likeliest = options.find((option) => option.kind === "allow");
  return (
    <div className="request-options" role="group" aria-label="Choices">
      {options.map((option, i) => (
        <Button
          key={option.id}
          variant={option === likeliest ? "primary" : "default"}
          icon={boxOf(option)}
          aria-label={exact(option.label)}
          aria-describedby={option.description ? `${id}-${i}` : undefined}
          aria-pressed={option.checked}
          aria-disabled={locked}
          onClick={() => !locked && onChoose(option)}
        >
          <span>
            {exact(option.label)}
            {option.description && <small id={`${id}-${i}`}>{exact(option.description)}</small>}
          </span>
        </Button>
      ))}
    </div>
  );
}

/** The options, for someone who may only watch. */
export function OptionList({ options }: { options: Option[] }) {
  return <p className="faint request-watched">{exact(options.map((option) => option.label).join(" · "))}</p>;
}
