import { X } from "lucide-react";
import { type CSSProperties, type ReactNode, useEffect, useId, useRef } from "react";
import { Button } from "./controls";

type CardProps = {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children?: ReactNode;
};

export function Card({ title, description, actions, className = "", children }: CardProps) {
  return (
    <section className={`card ${className}`}>
      {title && (
        <header className="row">
          <div className="card-heading">
            <h2>{title}</h2>
            {description && <p className="muted small">{description}</p>}
          </div>
          {actions}
        </header>
      )}
      {children}
    </section>
  );
}

export function Badge(props: { tone?: "warning" | "error"; children: ReactNode }) {
  return <span className={`badge ${props.tone ?? ""}`}>{props.children}</span>;
}

export function Swatch({ colour }: { colour: string }) {
  return <span className="swatch" style={{ background: colour }} />;
}

/** A row of labelled figures. */
export function Facts({ facts }: { facts: [label: string, value: ReactNode][] }) {
  return (
    <dl className="facts">
      {facts.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

type DisclosureProps = {
  summary: ReactNode;
  open?: boolean;
  /** When the reader opens or closes it. */
  onToggle?: (open: boolean) => void;
  children: ReactNode;
};

export function Disclosure(props: DisclosureProps) {
  return (
    <details
      className="disclosure"
      open={props.open}
      onToggle={({ currentTarget: { open } }) => open !== props.open && props.onToggle?.(open)}
    >
      <summary>{props.summary}</summary>
      <div className="stack">{props.children}</div>
    </details>
  );
}

/** A box that scrolls, by keyboard too. */
export function Scroll(props: { label: string; maxHeight?: number; children: ReactNode }) {
  const { label, maxHeight, children } = props;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari scrolls by keyboard only with focus
    <section className="scroll" aria-label={label} tabIndex={0} style={{ maxHeight }}>
      {children}
    </section>
  );
}

type DialogProps = { title: string; width?: number; onClose: () => void; children: ReactNode };

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, width = 560, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      className="dialog"
      style={{ "--width": `${width}px` } as CSSProperties}
      aria-labelledby={heading}
      closedby="any"
      onClose={onClose}
    >
      <div className="stack">
        <header className="row spread">
          <h2 id={heading}>{title}</h2>
          <Button
            variant="quiet"
            icon={X}
            aria-label="Close"
            onClick={() => dialog.current?.close()}
          />
        </header>
        {children}
      </div>
    </dialog>
  );
}
