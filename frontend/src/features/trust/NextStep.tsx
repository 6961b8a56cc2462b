import { useSource, useStartFit } from "../../api";
import { select, useResult } from "../../result";
import { RATE, THRESHOLD } from "../../result/viewKeys";
import { navigate, setView } from "../../state/address";
import { Button, ErrorNotice } from "../../ui";
import type { Check } from "./Evidence";

type Props = { step: NonNullable<Check["next_step"]>; first: boolean };

/** What to do about a flagged check, and a button if this reader can do it. */
export function NextStep({ step, first }: Props) {
  const { fit, network } = useResult();
  const offline = useSource().access === "report";
  const start = useStartFit();
  const { pair, threshold, refit } = step;

  function action() {
    if (pair) return () => select(pair);
    if (threshold !== null && !offline)
      return () => {
        setView(RATE, null);
        setView(THRESHOLD, threshold);
      };
    if (fit && step.set_up) return () => navigate(`/studies/${fit.study_id}`);
    if (!fit || !refit) return undefined;
    const kept = refit.model ? {} : { model: network.model, ...fit.options };
    const body = { ...kept, recipe: fit.recipe, ...refit };
    return () => start.mutate({ studyId: fit.study_id, body, view: "tab=trust" });
  }

  const act = action();
  return (
    <>
      <div className="row">
        <p>
          <strong>{act || fit ? "Next:" : "For the study’s owner:"}</strong> {step.text}
        </p>
        {act && (
          <Button
            size="small"
            variant={first ? "primary" : undefined}
            busy={start.isPending}
            onClick={act}
          >
            {step.button}
          </Button>
        )}
      </div>
      <ErrorNotice error={start.error} />
    </>
  );
}
