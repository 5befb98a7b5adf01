import { X } from "lucide-react";
import { useLayoutEffect, useRef, type ReactNode } from "react";
import { cx } from "../lib/format";
import { isEnter } from "../lib/ime";
import { createStore } from "../lib/store";
import { IconButton } from "./Button";
import "./overlays.css";

/** The last is on top, and all else on the page is inert. */
export const openDialogs = createStore<HTMLDialogElement[]>([]);

interface ModalProps {
  title: string;
  onClose: () => void;
  className?: string;
  children: ReactNode;
}

/** A bare modal, open while it is mounted. The first element marked data-autofocus gets the focus. */
export function Modal({ title, onClose, className, children }: ModalProps) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
    if (dialog) openDialogs.set([...openDialogs.get(), dialog]);
    return () => {
      openDialogs.set(openDialogs.get().filter((other) => other !== dialog));
      dialog?.close(); // which gives the focus back
    };
  }, []);
  return (
    <dialog
      ref={ref}
      aria-label={title}
      className={cx("dialog", className)}
      onCancel={(event) => event.target === ref.current && onClose()}
      onMouseDown={(event) => event.target === ref.current && onClose()}
    >
      {children}
    </dialog>
  );
}

interface Props extends ModalProps {
  /** The buttons. One with type="submit" calls onSubmit, as does Enter in a field. */
  footer?: ReactNode;
  onSubmit?: () => void;
}

export function Dialog({ footer, onSubmit, children, ...modal }: Props) {
  return (
    <Modal {...modal}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit?.();
        }}
        onKeyDown={(event) => {
          if (!isEnter(event) || !(event.metaKey || event.ctrlKey)) return;
          event.currentTarget.querySelector<HTMLElement>("[type=submit]")?.click();
          event.preventDefault();
        }}
      >
        <div className="dialog-head">
          <h2 className="grow truncate">{modal.title}</h2>
          <IconButton icon={X} label="Close" onClick={modal.onClose} />
        </div>
        <div className="dialog-body stack">{children}</div>
        {footer && <div className="dialog-foot">{footer}</div>}
      </form>
    </Modal>
  );
}
