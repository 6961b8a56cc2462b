import { useView } from "../../api";
import { Chart } from "../../charts/Chart";
import { type EdgeProps, useResult, useShown } from "../../result";
import { decimal, Facts, Loaded, listing, percent } from "../../ui";
import { changeOf, KINDS } from "./kinds";
import { belongsTo, useCompared } from "./useCompared";

export default function EdgeChange(props: EdgeProps) {
  const { network, whole } = useResult();
  const { markers } = network;
  const { rows, delta } = useShown();
  const { compared, index } = useCompared();
  const [source, target] = markers.filter((name) => [props.source, props.target].includes(name));
  const change = useView("change", { source, target, comparison: index });
  if (!compared) return null;
  const own = rows.filter(
    (one) =>
      markers[one.source] === source && markers[one.target] === target && belongsTo(one, compared),
  );
  // The figures are those of the population whose replicates are drawn.
  const pair = own.find((one) => changeOf(one).population === change.data?.population) ?? own[0];
  if (!pair) return null;
  const { kind, before, after, population } = changeOf(pair);
  const { strength, lower, upper } = pair.edge;
  const [first, second] = compared.sides;
  const placed = whole.own_networks.length > 0;
  const link = `${placed ? `In ${population}, the` : "The"} link between ${source} and ${target}`;
  const also = own
    .filter((one) => one.shown && one !== pair)
    .map((one) => changeOf(one).population);
  const apart = (lower ?? 0) * (upper ?? 0) > 0;
  const scope = compared.replicates === "cells" ? "In these two samples, the" : "The";
  let finding = `shows no clear change ${compared.name}`;
  if (compared.across_groups)
    finding = `${pair.shown ? "changes" : "does not clearly change"} differently in ${second} than in ${first}`;
  else if (pair.shown)
    finding = `${KINDS[kind].verb} ${network.options.along ? compared.name : `in ${second}`}`;
  const side = compared.across_groups ? "Change in" : network.options.along ? "At" : "In";
  return (
    <div className="stack">
      <p>
        {link} {finding}. {scope} probability of a change beyond ±{delta} is{" "}
        {percent(pair.sure ?? 0)}, allowing for the number of pairs{placed && " and populations"}.
        {apart &&
          !pair.shown &&
          " Its interval misses zero, but that is not enough: the change may be too small to count, and one interval in ten misses by chance."}
        {!apart && pair.shown && " Its interval includes zero, so treat it as a lead to confirm."}
        {also.length > 0 && ` It also changes in ${listing(also)}.`}
      </p>
      <Facts
        facts={[
          [`${side} ${first}`, decimal(before, 3)],
          [`${side} ${second}`, decimal(after, 3)],
          ["Difference", decimal(strength ?? 0, 3)],
          ["90% interval", `${decimal(lower ?? 0, 3)} to ${decimal(upper ?? 0, 3)}`],
        ]}
      />
      <Loaded query={change}>
        {({ figure, paired, agreeing, unit, within, pooled }) => (
          <>
            <Chart figure={figure} />
            <p className="muted small">
              {paired > 1 && `It moves this way in ${agreeing} of ${paired} ${unit}s. `}
              Taking all {network.own_networks.length ? "populations and " : ""}conditions together,
              its strength is {decimal(within)} within samples, and would be {decimal(pooled)} with
              the cells pooled.
            </p>
          </>
        )}
      </Loaded>
    </div>
  );
}
