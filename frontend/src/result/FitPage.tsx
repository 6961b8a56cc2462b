import { useEffect, useMemo } from "react";
import {
  type Fit,
  isActive,
  queryClient,
  useCancelFit,
  useFit,
  useProvisional,
  useStartFit,
  useStudyFits,
} from "../api";
import { Link } from "../shell/Link";
import { viewQuery } from "../state/address";
import { Button, Card, Empty, ErrorNotice, Loading, Notice, Progress } from "../ui";
import { Explorer } from "./Explorer";
import { Provisional } from "./Provisional";

export function FitPage({ fitId }: { fitId: string }) {
  const { data: fit, error } = useFit(fitId);
  const { data: fits } = useStudyFits(fit?.study_id);
  const finished = useMemo(
    () => fits?.filter(({ id, status }) => id === fitId || status === "done") ?? [],
    [fits, fitId],
  );
  // The set-up page can change the study's reference, which is part of these answers.
  useEffect(
    () => () => void queryClient.invalidateQueries({ queryKey: ["view"], refetchType: "none" }),
    [],
  );
  if (error) {
    return (
      <Empty title="This result cannot be opened" action={<Link to="/">Go to the start page</Link>}>
        {error.message}
      </Empty>
    );
  }
  if (!fit) return <Loading />;
  if (fit.status !== "done") return <Unfinished fit={fit} />;
  return <Explorer fitId={fitId} title={fit.study_name} fits={finished} fit={fit} />;
}

function Unfinished({ fit }: { fit: Fit }) {
  const cancel = useCancelFit(fit.id);
  const again = useStartFit();
  const body = { model: fit.model, recipe: fit.recipe, ...fit.options };
  const { data } = useProvisional(fit);
  const provisional = fit.status === "running" && !data?.wide && data;
  return (
    <div className={`page job stack ${provisional ? "drawn" : ""}`}>
      <title>{`${fit.study_name} · Edgewise`}</title>
      <h1>{fit.study_name}</h1>
      {isActive(fit) ? (
        <Card title="Finding the network" description={fit.title}>
          <Progress label={fit.stage} fraction={fit.fraction} onCancel={() => cancel.mutate()} />
          <p className="muted small">
            You can close this tab. The fit goes on, and you will find it on the start page.
          </p>
        </Card>
      ) : (
        <Card title={fit.status === "failed" ? "The fit failed" : "The fit was cancelled"}>
          {fit.status === "failed" && <Notice level="error">{fit.error}</Notice>}
          <div className="row">
            <Link to={`/studies/${fit.study_id}`} className="button primary">
              Back to the set-up
            </Link>
            <Button
              busy={again.isPending}
              onClick={() => again.mutate({ studyId: fit.study_id, body, view: viewQuery() })}
            >
              Run it again
            </Button>
          </div>
        </Card>
      )}
      {provisional && <Provisional network={provisional} />}
      <ErrorNotice error={cancel.error ?? again.error} />
    </div>
  );
}
