import { ChevronLeft } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { Link } from "wouter";
import { createStore } from "../lib/store";
import "./layout.css";

/** The view's part of the browser tab's title. */
export const pageTitle = createStore("");

export function BackLink({ to }: { to: string }) {
  return (
    <Link href={to} aria-label="Back" className="button button-ghost button-icon page-back">
      <ChevronLeft />
    </Link>
  );
}

interface Props {
  title: string;
  /** Where the back arrow leads. */
  back?: string;
  actions?: ReactNode;
  /** The children fill the page and do their own scrolling, in place of a centred column. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({ title, back, actions, fill, children }: Props) {
  useEffect(() => pageTitle.set(title), [title]);
  return (
    <div className="page">
      <header className="page-head">
        {back && <BackLink to={back} />}
        <h1 className="grow truncate" tabIndex={-1}>
          {title}
        </h1>
        {actions}
      </header>
      {fill ? (
        <div className="page-fill">{children}</div>
      ) : (
        <div className="page-scroll" tabIndex={0}>
          <div className="page-column">{children}</div>
        </div>
      )}
    </div>
  );
}

/** A titled part of a page. */
export function Section({
  title,
  hint,
  actions,
  children,
}: {
  title: string;
  hint?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="stack" aria-label={title}>
      <div className="row">
        <div className="grow">
          <h2 className="section-title">{title}</h2>
          {hint && <p className="muted">{hint}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}
