import { useState } from "react";
import { type Fit, useStartFit } from "../../api";
import { useResult } from "../../result";
import { Button, Disclosure, ErrorNotice, Field } from "../../ui";
import type { Pathway } from "./reasons";

const CONTROL = "control";

/** Refits with each condition's expected targets, or with it as the control. */
export function ExpectedTargets({ fit, pathway }: { fit: Fit; pathway: Pathway }) {
  const { markers, conditions, options } = useResult().network;
  const [changed, setChanged] = useState(new Map<string, string[]>());
  const start = useStartFit();
  const expected = (condition: string) =>
    pathway.targets.filter((one) => one.expected && one.condition === condition);
  const choicesOf = (condition: string) =>
    changed.get(condition) ??
    (condition === pathway.control ? [CONTROL] : expected(condition).map((one) => `${one.marker}`));

  function refit() {
    const targets = conditions.flatMap((condition) =>
      markers
        .filter((_, index) => choicesOf(condition).includes(`${index}`))
        .map((marker) => [condition, marker]),
    );
    // Left unset, a name such as "Control" would be taken for the control again.
    const control = conditions.find((condition) => choicesOf(condition).includes(CONTROL)) ?? "";
    const body = { ...options, model: "causal", recipe: fit.recipe, targets, control };
    start.mutate({ studyId: fit.study_id, body, view: "tab=direction" });
  }

  function choose(condition: string, place: number, choice: string) {
    const next = new Map(changed);
    for (const other of conditions) {
      if (choice === CONTROL && choicesOf(other).includes(CONTROL)) next.set(other, []);
    }
    const choices =
      choice === CONTROL ? [choice] : choicesOf(condition).toSpliced(place, 1, choice);
    setChanged(next.set(condition, [...new Set(choices)].filter(Boolean)));
  }

  return (
    <Disclosure summary="Name the targets that you expect">
      <p className="muted small">They count as prior knowledge, which the data can overrule.</p>
      <div className="row">
        {conditions.flatMap((condition) => {
          const chosen = choicesOf(condition);
          return (chosen.includes(CONTROL) ? chosen : [...chosen, ""]).map((choice, place) => {
            const label = place ? `${condition}, target ${place + 1}` : condition;
            return (
              <Field key={label} label={label}>
                <select
                  value={choice}
                  onChange={({ target }) => choose(condition, place, target.value)}
                >
                  <option value="">{place ? "No other" : "Not known"}</option>
                  {!place && <option value={CONTROL}>Nothing (the control)</option>}
                  {markers.map((marker, index) => (
                    <option key={marker} value={index}>
                      {marker}
                    </option>
                  ))}
                </select>
              </Field>
            );
          });
        })}
      </div>
      <div className="row">
        <Button busy={start.isPending} disabled={!changed.size} onClick={refit}>
          Fit again with these
        </Button>
      </div>
      <ErrorNotice error={start.error} />
    </Disclosure>
  );
}
