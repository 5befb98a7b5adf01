import { Copy } from "lucide-react";
import { Button } from "./Button";
import { Input } from "./Field";
import { copyText } from "./toast";

/** A token, link or command that has just been made, ready to be copied. */
export function CopyField({ label, value }: { label: string; value: string }) {
  return (
    <div className="row">
      <Input
        readOnly
        className="grow mono"
        aria-label={label}
        value={value}
        onFocus={(event) => event.target.select()}
      />
      <Button autoFocus icon={Copy} onClick={() => copyText(value)}>
        Copy
      </Button>
    </div>
  );
}
