import { LoaderCircle, X } from "lucide-react";
import { type FitBody, useStartFit } from "../api";
import { Button, Card, count, ErrorNotice, Field, grouped } from "../ui";
import { Population } from "./Cells";
import { Compare } from "./Compare";
import { type Recipe, useSetup, withEntry } from "./useSetup";

/** What will be analysed, and the button that does it. What comes and goes stands below that. */
export function Launch({ body }: { body: FitBody }) {
  const { study, recipe, inspection, query, filesSettled } = useSetup();
  const start = useStartFit();
  const blocked = !inspection.ready && !query.isPlaceholderData;
  const asked = inspection.checks.some(({ kind }) => kind === "question");
  const warnings = inspection.checks.filter(({ level }) => level === "warning").length;
  return (
    <Card className="launch">
      <p className="summary" role="status" aria-busy={query.isFetching}>
        {inspection.summary}
        {query.isFetching && <LoaderCircle className="spinner loading" />}
      </p>
      <Button
        variant="primary"
        size="large"
        disabled={blocked || !filesSettled}
        busy={start.isPending}
        onClick={() => start.mutate({ studyId: study.id, body })}
      >
        Find the network
      </Button>
      {inspection.layout === "cells" && (
        <Compare
          studyId={study.id}
          recipe={recipe}
          factors={inspection.factors}
          disabled={blocked || !filesSettled}
        />
      )}
      <Condition />
      <Population />
      <ActiveFilters />
      <ErrorNotice error={start.error} />
      {(blocked || warnings > 0) && !asked && (
        <button type="button" className="text-button muted small" onClick={() => scrollTo(0, 0)}>
          {blocked
            ? "See what must be mended first"
            : `${count(warnings, "warning")} to read first`}
        </button>
      )}
    </Card>
  );
}

function Condition() {
  const { recipe, inspection, change } = useSetup();
  const filter = inspection.filters.find(({ role }) => role === "condition");
  if (!filter || inspection.layout !== "cells") return null;
  const { column, levels } = filter;
  const chosen = recipe.where[column] ?? [];
  const at = levels.findIndex(({ value }) => chosen.length === 1 && value === chosen[0]);
  return (
    <Field label="Condition">
      <select
        value={chosen.length ? at : ""}
        onChange={({ target }) => {
          const values = target.value ? [levels[Number(target.value)].value] : undefined;
          change({ where: withEntry(recipe.where, column, values) });
        }}
      >
        <option value="">
          All {levels.length}, {recipe.pool ? "pooled" : "each centred on its own"}
        </option>
        {chosen.length > 0 && at < 0 && <option value={-1}>{chosen.join(", ")}</option>}
        {levels.map(({ value }, index) => (
          <option key={value} value={index}>
            {value || "(blank)"}
          </option>
        ))}
      </select>
    </Field>
  );
}

function ActiveFilters() {
  const { recipe, inspection, change } = useSetup();
  const { where, ranges, gate, skip } = recipe;
  const nameOf = (key: string) =>
    inspection.panel.find((column) => column.key === key)?.name ?? key;
  const filters: [label: string, without: Partial<Recipe>][] = [];
  for (const [column, values] of Object.entries(where)) {
    filters.push([`${column}: ${values.join(", ")}`, { where: withEntry(where, column) }]);
  }
  for (const [key, { low, high }] of Object.entries(ranges)) {
    const bounds = [low != null && `from ${grouped(low)}`, high != null && `to ${grouped(high)}`];
    filters.push([
      [nameOf(key), ...bounds].filter(Boolean).join(" "),
      { ranges: withEntry(ranges, key) },
    ]);
  }
  if (gate) filters.push([`Gate: ${gate.split("/").at(-1)}`, { gate: null }]);
  if (skip.length) filters.push([`${grouped(skip.length)} left out`, { skip: [] }]);
  if (!filters.length) return null;
  return (
    <div className="row tight chips">
      {filters.map(([label, without]) => (
        <button
          key={label}
          type="button"
          aria-label={`Remove the filter ${label}`}
          onClick={() => change(without)}
        >
          {label} <X />
        </button>
      ))}
    </div>
  );
}
