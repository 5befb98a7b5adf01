import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { cx } from "../lib/format";
import "./controls.css";

interface Props extends ComponentProps<"button"> {
  variant?: "default" | "primary" | "ghost" | "danger";
  icon?: LucideIcon;
  /** Shows a spinner and takes no clicks. Unlike `disabled`, it leaves the focus on the button. */
  busy?: boolean;
}

/** A link takes the same look with className="button". */
export function Button({ variant = "default", icon: Icon, busy, onClick, className, children, ...rest }: Props) {
  return (
    <button
      type="button"
      className={cx("button", `button-${variant}`, className)}
      aria-busy={busy}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className, ...rest }: Props & { icon: LucideIcon; label: string }) {
  return <Button variant="ghost" aria-label={label} title={label} className={cx("button-icon", className)} {...rest} />;
}
