import { Ellipsis, type LucideIcon } from "lucide-react";
import { useLayoutEffect, useRef, useState, type KeyboardEvent } from "react";
import { cx } from "../lib/format";
import { IconButton } from "./Button";
import { moveFocus } from "./focus";
import "./overlays.css";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  shortcut?: string;
  danger?: boolean;
  /** Draws a line above it. */
  divided?: boolean;
  run: () => unknown;
}

/** Items that do not apply may be left in as false. */
export type MenuItems = (MenuItem | false | undefined)[];

/** A function is called when the menu opens. */
type Items = MenuItems | (() => MenuItems);

const MARGIN = 6;

/** A menu that opens from a point, and is open while it is mounted. */
export function MenuAt({
  x,
  y,
  label,
  items,
  onClose,
}: {
  x: number;
  y: number;
  label: string;
  items: Items;
  onClose: () => void;
}) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const menu = ref.current;
    if (!menu) return;
    const place = () => {
      menu.style.left = `${Math.max(MARGIN, Math.min(x, innerWidth - menu.offsetWidth - MARGIN))}px`;
      menu.style.top = `${Math.max(MARGIN, Math.min(y, innerHeight - menu.offsetHeight - MARGIN))}px`;
    };
    menu.showPopover();
    place();
    menu.querySelector("button")?.focus();
    // Turning a tablet would otherwise leave it off the screen.
    addEventListener("resize", place);
    return () => removeEventListener("resize", place);
  }, [x, y]);

  function move(event: KeyboardEvent) {
    if (event.key === "Tab") ref.current?.hidePopover();
    moveFocus(event, "button");
  }

  return (
    <div
      ref={ref}
      popover="auto"
      role="menu"
      aria-label={label}
      className="menu"
      onKeyDown={move}
      onToggle={(event) => event.newState === "closed" && onClose()}
    >
      {(Array.isArray(items) ? items : items())
        .filter((item) => !!item)
        .map(({ icon: Icon, ...item }) => (
          <button
            key={item.label}
            type="button"
            role="menuitem"
            className={cx(item.danger && "menu-danger", item.divided && "menu-divided")}
            onPointerMove={(event) => event.currentTarget.focus()}
            onClick={() => {
              ref.current?.hidePopover();
              item.run();
            }}
          >
            {Icon && <Icon />}
            <span className="grow truncate">{item.label}</span>
            {item.shortcut && <kbd>{item.shortcut}</kbd>}
          </button>
        ))}
    </div>
  );
}

/** A button that opens a menu. */
export function Menu({
  label,
  icon = Ellipsis,
  items,
  className,
}: {
  label: string;
  icon?: LucideIcon;
  items: Items;
  className?: string;
}) {
  const [from, setFrom] = useState<DOMRect>();
  const wasOpen = useRef(false); // a press on the button has closed the menu by the time it is a click
  if (Array.isArray(items) && !items.some(Boolean)) return null;
  return (
    <>
      <IconButton
        icon={icon}
        label={label}
        className={className}
        aria-haspopup="menu"
        aria-expanded={!!from}
        onPointerDown={() => (wasOpen.current = !!from)}
        onClick={(event) => {
          if (!wasOpen.current) setFrom(event.currentTarget.getBoundingClientRect());
          wasOpen.current = false;
        }}
      />
      {from && (
        <MenuAt x={from.left} y={from.bottom + 4} label={label} items={items} onClose={() => setFrom(undefined)} />
      )}
    </>
  );
}
