import type { ReactNode } from "react";
import { Card, Checkbox, Field } from "../ui";
import { COFACTOR_RANGE, ImportButton, NumberInput } from "./inputs";
import { SpilloverMatrix } from "./SpilloverMatrix";
import { type Inspection, type Recipe, useSetup } from "./useSetup";

export const SCALE_NAMES: Record<Inspection["transform"], string> = {
  none: "As it is",
  log: "Logarithm",
  asinh: "Arcsinh",
  logicle: "Logicle",
  rank: "Ranks (rank-normal)",
};

export function Scales() {
  const { recipe, inspection, change, query } = useSetup();
  const { transform, compensated, size_columns } = inspection;
  const cells = inspection.layout === "cells";
  const declined =
    recipe.robust !== false &&
    [recipe.doubt, recipe.find_spillover, compensated ?? recipe.compensate].includes(false) &&
    compensated !== false;
  // What Edgewise decided, unless the user has just overruled it.
  const decided = (choice: boolean | null, outcome: boolean) =>
    query.isPlaceholderData ? (choice ?? outcome) : outcome;
  return (
    <Card
      title={cells ? "Compensation and scale" : "Scale"}
      actions={cells && <ImportButton kind="spillover">Import a spillover matrix</ImportButton>}
    >
      <div className="columns settings">
        <div className="stack">
          <Field label="Transform" hint={inspection.transform_reason}>
            <select
              value={recipe.transform}
              onChange={({ target }) => change({ transform: target.value as Recipe["transform"] })}
            >
              <option value="auto">
                Automatic
                {recipe.transform === "auto" && `: ${SCALE_NAMES[transform].toLowerCase()}`}
              </option>
              {Object.entries(SCALE_NAMES).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          </Field>
          {transform === "asinh" && (
            <Field label="One cofactor for all markers">
              <NumberInput
                {...COFACTOR_RANGE}
                placeholder="Automatic"
                value={recipe.cofactor}
                onCommit={(cofactor) => change({ cofactor })}
              />
            </Field>
          )}
          {transform === "log" && (
            <Field label="Add before taking the logarithm">
              <NumberInput
                placeholder="Automatic"
                value={recipe.log_offset}
                onCommit={(log_offset) => change({ log_offset })}
              />
            </Field>
          )}
        </div>
        <div className="stack tight">
          {cells && (
            <Switch
              checked={decided(recipe.compensate, Boolean(compensated))}
              disabled={compensated === null}
              onChange={(compensate) => change({ compensate })}
              hint={inspection.compensation_reason || "These files hold no spillover matrix."}
            >
              Compensate for spillover
            </Switch>
          )}
          {cells && declined && (
            <Switch
              checked={false}
              onChange={() => change({ compensate: null, find_spillover: null, doubt: null })}
              hint="Looks for a matrix, and doubts links that spillover or background could make."
            >
              Allow for unknown spillover
            </Switch>
          )}
          {size_columns.length > 0 && (
            <Switch
              checked={recipe.adjust_size}
              onChange={(adjust_size) => change({ adjust_size })}
              hint={`Large cells have more of everything. Judged by ${size_columns.join(", ")}.`}
            >
              Adjust for cell size
            </Switch>
          )}
          <Switch
            checked={decided(recipe.robust, inspection.robust)}
            onChange={(robust) => change({ robust })}
            hint="Keeps a few extreme values, or many zeros, from making a link."
          >
            Robust to outliers and skew
          </Switch>
        </div>
      </div>
      {compensated && inspection.spillover && <SpilloverMatrix {...inspection.spillover} />}
    </Card>
  );
}

type SwitchProps = Parameters<typeof Checkbox>[0] & { hint: ReactNode };

/** A checkbox with a sentence under it. */
export function Switch({ hint, ...checkbox }: SwitchProps) {
  return (
    <div className="switch">
      <Checkbox {...checkbox} />
      <p className="muted small">{hint}</p>
    </div>
  );
}
