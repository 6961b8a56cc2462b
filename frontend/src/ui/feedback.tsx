import { CircleAlert, Info, LoaderCircle, TriangleAlert } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import { Button } from "./controls";

const ICONS = { info: Info, warning: TriangleAlert, error: CircleAlert };

type NoticeProps = { level?: keyof typeof ICONS; action?: ReactNode; children: ReactNode };

export function Notice({ level = "info", action, children }: NoticeProps) {
  const Icon = ICONS[level];
  return (
    <div className={`notice ${level}`} role={level === "error" ? "alert" : undefined}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

/** Nothing went wrong: it is just not there for this reader. */
export class Unavailable extends Error {}

/** Shows nothing without an error. */
export function ErrorNotice({ error }: { error: Error | null | undefined }) {
  if (!error) return null;
  return <Notice level={error instanceof Unavailable ? "info" : "error"}>{error.message}</Notice>;
}

export function Loading({ label = "Loading", height }: { label?: string; height?: number }) {
  return (
    <div className="placeholder loading" role="status" style={{ height }}>
      <LoaderCircle className="spinner" />
      {label}
    </div>
  );
}

export function Empty(props: { title: string; action?: ReactNode; children?: ReactNode }) {
  return (
    <div className="placeholder">
      <strong>{props.title}</strong>
      {props.children && <p>{props.children}</p>}
      {props.action}
    </div>
  );
}

type ProgressProps = { label: string; fraction?: number | null; onCancel?: () => void };

export function Progress({ label, fraction, onCancel }: ProgressProps) {
  return (
    <div className="stack tight">
      <div className="row spread">
        <span role="status" className="row tight">
          <LoaderCircle className="spinner" /> {label}
        </span>
        {onCancel && (
          <Button size="small" onClick={onCancel}>
            Cancel
          </Button>
        )}
      </div>
      <progress aria-label={label} value={fraction ?? 0} />
    </div>
  );
}

type LoadedProps<Data> = {
  query: { data: Data | undefined; error: Error | null };
  label?: string;
  children: (data: Data) => ReactNode;
};

/** A query's loading and error states, then its data. */
export function Loaded<Data>({ query, label, children }: LoadedProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorNotice error={query.error} /> : <Loading label={label} />;
}

/** Waits for lazy components, and keeps a failure in one from blanking the page. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    const { error } = this.state;
    if (!error) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    const reload = (
      <Button size="small" onClick={() => location.reload()}>
        Reload
      </Button>
    );
    return (
      <Notice level="error" action={reload}>
        This part of the page could not be shown: {error.message}
      </Notice>
    );
  }
}
