import { useState } from "react";
import type { Schemas } from "../api";
import { Button, Card, Disclosure, Field, grouped, Scroll } from "../ui";
import { Histogram, type Range } from "./Histogram";
import { ImportButton, NumberInput } from "./inputs";
import { useSetup, withEntry } from "./useSetup";

const USUAL_FILTERS = ["population", "condition", "donor", "batch"];

export function Cells() {
  const { recipe, inspection } = useSetup();
  const [gatedAtFirst] = useState(Object.keys(recipe.ranges).length > 0);
  const usual = inspection.filters.filter(({ role }) => USUAL_FILTERS.includes(role));
  const further = inspection.filters.filter((filter) => !usual.includes(filter));
  return (
    <Card
      title="Cells"
      description="Filter or gate only to study some of the cells."
      actions={<ImportButton kind="gates">Import FlowJo or Gating-ML gates</ImportButton>}
    >
      {usual.map((filter) => (
        <Levels key={filter.column} filter={filter} />
      ))}
      {further.length > 0 && (
        <Disclosure summary="Filter by another column">
          {further.map((filter) => (
            <Levels key={filter.column} filter={filter} />
          ))}
        </Disclosure>
      )}
      <Disclosure summary="Gate on a histogram" open={gatedAtFirst || !usual.length}>
        <RangeGate />
      </Disclosure>
    </Card>
  );
}

export function Population() {
  const { recipe, inspection, change } = useSetup();
  const { gates } = inspection;
  if (!gates.length) return null;
  const chosen = gates.find((path) => `/${path}`.endsWith(`/${recipe.gate}`));
  // A population's own name may hold a slash, so find its parent among the others.
  const indented = (path: string) => {
    const parents = gates.filter((other) => path.startsWith(`${other}/`));
    return "\u2003".repeat(parents.length) + path.slice((parents.at(-1)?.length ?? -1) + 1);
  };
  return (
    <Field label="Gated population" hint={chosen?.includes("/") && chosen}>
      <select
        value={gates.find((path) => path === recipe.gate) ?? chosen ?? ""}
        onChange={({ target }) => change({ gate: target.value || null })}
      >
        <option value="">All events</option>
        {gates.map((path) => (
          <option key={path} value={path}>
            {indented(path)}
          </option>
        ))}
      </select>
    </Field>
  );
}

/** Ticking values keeps only those; with none ticked, all are kept. */
export function Levels({ filter }: { filter: Schemas["Filter"] }) {
  const { recipe, change } = useSetup();
  const { column, levels } = filter;
  const chosen = recipe.where[column] ?? [];
  const keep = (values: string[]) =>
    change({ where: withEntry(recipe.where, column, values.length ? values : undefined) });
  return (
    <fieldset className="field">
      <legend className="field-label">{column}</legend>
      <Scroll label={`Values of ${column}`} maxHeight={150}>
        <div className="row tight chips">
          <button type="button" aria-pressed={!chosen.length} onClick={() => keep([])}>
            All
          </button>
          {levels.map(({ value, rows }) => {
            const others = chosen.filter((other) => other !== value);
            const pressed = chosen.includes(value);
            return (
              <button
                key={value}
                type="button"
                aria-pressed={pressed}
                onClick={() => keep(pressed ? others : [...others, value])}
              >
                {value || "(blank)"} <span className="number">({grouped(rows)})</span>
              </button>
            );
          })}
        </div>
      </Scroll>
    </fieldset>
  );
}

/** A bound that is entered beyond the other one opens that side. */
const rises = (low: number | null, high: number | null) =>
  low === null || high === null || low <= high;

function RangeGate() {
  const { recipe, inspection, change } = useSetup();
  const columns = inspection.panel.filter(({ numeric }) => numeric);
  const [picked, setPicked] = useState(
    Object.keys(recipe.ranges)[0] ?? columns.find(({ role }) => role === "marker")?.key,
  );
  const column = columns.find(({ key }) => key === picked) ?? columns[0];
  if (!column) return null;
  const { low = null, high = null } = recipe.ranges[column.key] ?? {};
  const gate = (range: Range) => {
    const open = range.low === null && range.high === null;
    change({ ranges: withEntry(recipe.ranges, column.key, open ? undefined : range) });
  };
  return (
    <div className="range-gate">
      <div className="stack tight">
        <Field label="Column">
          <select value={column.key} onChange={({ target }) => setPicked(target.value)}>
            {columns.map(({ key, name }) => (
              <option key={key} value={key}>
                {name} {key in recipe.ranges && "(gated)"}
              </option>
            ))}
          </select>
        </Field>
        <div className="bounds">
          <Field label="From">
            <NumberInput
              placeholder="Lowest"
              value={low}
              onCommit={(value) => gate({ low: value, high: rises(value, high) ? high : null })}
            />
          </Field>
          <Field label="To">
            <NumberInput
              placeholder="Highest"
              value={high}
              onCommit={(value) => gate({ low: rises(low, value) ? low : null, high: value })}
            />
          </Field>
        </div>
        {column.key in recipe.ranges ? (
          <Button size="small" onClick={() => gate({ low: null, high: null })}>
            Remove this gate
          </Button>
        ) : (
          <p className="muted small">Drag across the histogram to keep the cells in that range.</p>
        )}
      </div>
      <Histogram column={column.key} name={column.name} onRange={gate} />
    </div>
  );
}
