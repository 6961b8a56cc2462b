import type { ReactNode } from "react";
import type { useAnalysis } from "../../api";
import { ErrorNotice, Progress } from "../../ui";

type Props = {
  analysis: Pick<
    ReturnType<typeof useAnalysis>,
    "job" | "loading" | "running" | "error" | "canStart" | "cancel"
  >;
  children: ReactNode;
};

/** For the owner: the controls that start further fits, or their progress. */
export function Refit({ analysis, children }: Props) {
  const { job, loading, running, error, canStart, cancel } = analysis;
  if (!canStart) return null;
  return (
    <>
      {running && (
        <Progress
          label={job?.stage || "Waiting to start"}
          fraction={job?.fraction}
          onCancel={cancel}
        />
      )}
      {!loading && <div hidden={running}>{children}</div>}
      <ErrorNotice error={error} />
    </>
  );
}
