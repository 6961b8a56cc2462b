import { useMemo } from "react";
import { useView } from "../../api";
import type { GraphLine } from "../../graph";
import {
  captionOf,
  GraphCard,
  LayoutControls,
  lineOf,
  type Pair,
  useMainHeight,
  usePlacement,
  useResult,
  useShown,
} from "../../result";
import { decimal, Loaded, percent, sentenceCase } from "../../ui";
import { GroupNetworks } from "./GroupNetworks";
import { changeOf, KINDS } from "./kinds";

function changeLine(pair: Pair): GraphLine {
  const { kind, before, after } = changeOf(pair);
  const { colour, dashed } = KINDS[kind];
  const hint = `${kind}, ${decimal(before)} to ${decimal(after)}, ${percent(pair.sure ?? 0)} sure`;
  return { ...lineOf(pair), colour, dashed, hint };
}

/** The difference network, above the two networks that it compares. */
export default function ChangesView() {
  const { network } = useResult();
  const shown = useShown();
  const comparison = useView("comparison");
  const [first, second] = comparison.data?.groups ?? (network.options.between as string[]);
  const legend = Object.entries(KINDS).map(([kind, { colour, dashed }]) => {
    const found = shown.lines.filter((pair) => changeOf(pair).kind === kind).length;
    return { label: `${sentenceCase(kind)} (${found})`, colour, dashed };
  });
  const limit = comparison.data?.replicates === "cells" ? " These two samples only." : "";
  const none = shown.lines.length ? "" : " No change passes; that does not show there is none.";
  return (
    <>
      <GraphCard
        label="Difference network"
        main={comparison.isSuccess}
        {...usePlacement()}
        lines={useMemo(() => shown.lines.map(changeLine), [shown])}
        height={useMainHeight()}
        legend={legend}
        caption={`From ${first} to ${second}. ${captionOf(network, shown)}${limit}${none}`}
        toolbar={
          <>
            <LayoutControls />
            <h2>
              What changed from {first} to {second}
            </h2>
          </>
        }
      />
      <Loaded query={comparison}>
        {({ factor, design }) => <GroupNetworks factor={factor} only={2} description={design} />}
      </Loaded>
    </>
  );
}
