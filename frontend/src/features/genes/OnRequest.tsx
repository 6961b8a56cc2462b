import type { ReactNode } from "react";
import { type AnalysisAnswer, useAnalysis } from "../../api";
import { Button, Card, Empty, ErrorNotice, Loading, Progress } from "../../ui";

type Props<Name extends "methods" | "bootstrap"> = {
  name: Name;
  title: string;
  sentence: string;
  action: string;
  children: (answer: AnalysisAnswer<Name>) => ReactNode;
};

/** An analysis's answer, or else the button that starts it and its progress. */
export function OnRequest<Name extends "methods" | "bootstrap">(props: Props<Name>) {
  const { answer, job, loading, running, error, canStart, start, cancel } = useAnalysis(props.name);
  if (answer) return props.children(answer);
  if (loading) return <Loading />;
  if (!canStart) return null;
  const button = (
    <Button variant="primary" onClick={() => start({})}>
      {props.action}
    </Button>
  );
  return (
    <Card>
      <ErrorNotice error={error} />
      {running ? (
        <Progress label={job?.stage || "Starting"} fraction={job?.fraction} onCancel={cancel} />
      ) : (
        <Empty title={props.title} action={button}>
          {props.sentence}
        </Empty>
      )}
    </Card>
  );
}
