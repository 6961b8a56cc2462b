import { useMemo, useState } from "react";
import { Graph } from "../graph";
import type { Point } from "../state/viewKey";
import { Card, count } from "../ui";
import { legendOf, lineOf, ruleOf } from "./drawing";
import { applyThresholds, type Network } from "./pairs";

const OWN_THRESHOLDS = { delta: null, rule: null, threshold: null, rate: null };

/** The network so far. It cannot be saved or shared, and it gives no figures to quote. */
export function Provisional({ network }: { network: Network }) {
  // The markers stay where they first appeared, so that only the edges change.
  const [nodes] = useState(() =>
    network.circle.map((at, index) => ({ name: network.markers[index], at: at as Point })),
  );
  const shown = useMemo(() => applyThresholds(network, OWN_THRESHOLDS), [network]);
  const lines = useMemo(
    () => shown.lines.map((pair) => ({ ...lineOf(pair), hint: "provisional" })),
    [shown],
  );
  return (
    <Card
      title="Provisional network"
      description="The fit is still running, and edges may yet come and go. The result will replace this picture."
    >
      <Graph
        label="Provisional network"
        ring
        nodes={nodes}
        lines={lines}
        height={Math.min(820, Math.max(420, 11.5 * nodes.length))}
        legend={legendOf(network, false)}
        caption={`Provisional: ${count(lines.length, "edge")} so far. ${ruleOf(network, shown)}.`}
      />
    </Card>
  );
}
