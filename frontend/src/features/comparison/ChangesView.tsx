import { useMemo } from "react";
import type { GraphLine } from "../../graph";
import {
  ColourChoice,
  captionOf,
  GraphCard,
  LayoutControls,
  lineOf,
  type Pair,
  scaleKeys,
  useColouring,
  useMainHeight,
  usePlacement,
  useResult,
  useShown,
} from "../../result";
import { decimal, Field, Loaded, percent, sentenceCase } from "../../ui";
import { GroupNetworks } from "./GroupNetworks";
import { changeOf, KINDS } from "./kinds";
import { Rewiring } from "./Rewiring";
import { Shifts } from "./Shifts";
import { belongsTo, type Compared, useCompared } from "./useCompared";
import "./comparison.css";

function changeLine(pair: Pair, placed: boolean): GraphLine {
  const { kind, before, after, population } = changeOf(pair);
  const { colour, dashed } = KINDS[kind];
  const what = placed ? `${kind} in ${population}` : kind;
  const hint = `${what}, ${decimal(before)} to ${decimal(after)}, ${percent(pair.sure ?? 0)} sure`;
  return { ...lineOf(pair), colour, dashed, hint };
}

/** Rewiring, levels and frequencies, kept apart on one page. */
export default function ChangesView() {
  const { network, whole } = useResult();
  const { query, all, compared, choose } = useCompared();
  const populations = whole.own_networks.length > 0;
  return (
    <Loaded query={query}>
      {({ design }) =>
        compared && (
          <>
            <div className="row design">
              <p className="muted">{design}</p>
              {all.length > 1 && (
                <Field label="Show the change">
                  <select value={compared.name} onChange={({ target }) => choose(target.value)}>
                    {all.map(({ name }) => (
                      <option key={name}>{name}</option>
                    ))}
                  </select>
                </Field>
              )}
            </div>
            {/* A population's own network comes first, once it is chosen. */}
            {network.population && <Difference compared={compared} />}
            {(populations || all.length > 1) && <Rewiring compared={compared} all={all} />}
            {!network.population && <Difference compared={compared} />}
            <Shifts compared={compared} />
            {!network.own_networks.length && !compared.across_groups && (
              <GroupNetworks
                only={all.length === 1 && !network.options.along ? compared.sides : undefined}
                description={network.population ? `Within ${network.population}.` : undefined}
              />
            )}
          </>
        )
      }
    </Loaded>
  );
}

function Difference({ compared }: { compared: Compared }) {
  const { network } = useResult();
  const shown = useShown();
  const placed = network.own_networks.length > 0;
  const own = useMemo(
    () => shown.lines.filter((one) => belongsTo(one, compared)),
    [shown, compared],
  );
  const legend = Object.entries(KINDS).map(([kind, { colour, dashed }]) => {
    const found = own.filter((pair) => changeOf(pair).kind === kind).length;
    return { label: `${sentenceCase(kind)} (${found})`, colour, dashed };
  });
  const limit = compared.replicates === "cells" ? " These two samples only." : "";
  const none = own.length ? "" : " No change passes; that does not show there is none.";
  const where = placed ? "any population" : network.population;
  return (
    <GraphCard
      label="Difference network"
      main
      {...usePlacement()}
      lines={useMemo(() => own.map((pair) => changeLine(pair, placed)), [own, placed])}
      height={useMainHeight()}
      colouring={useColouring()}
      legend={[...legend, ...scaleKeys(network)]}
      caption={`Changes ${compared.name}. ${captionOf(network, shown)}${limit}${none}`}
      toolbar={
        <>
          <LayoutControls />
          <ColourChoice />
          <h2>
            What changed {compared.name}
            {where && `, in ${where}`}
          </h2>
        </>
      }
    />
  );
}
