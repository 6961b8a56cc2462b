import { useMemo } from "react";
import { useView } from "../../api";
import { Chart, type Figure, SCREEN_ONLY } from "../../charts/Chart";
import { hasProbabilities, select, useResult, useSelection } from "../../result";
import { Card, INK, Loaded } from "../../ui";
import { groupBy } from "../../ui/groupBy";
import { axis, figure } from "./marks";
import { type Point, usePoints } from "./usePoints";

function histogram(title: string, name: string, points: Point[], of: "strength" | "sure") {
  const bars = [...groupBy(points, ({ colour }) => colour)].map(([color, chosen]) => ({
    type: "histogram",
    // A probability of exactly 1 belongs in the last bin.
    x: chosen.map((point) => Math.min(point[of] ?? 0, 0.9999)),
    xbins: { start: -1, size: 0.05 },
    marker: { color },
    hovertemplate: "%{y} pairs<extra></extra>",
  }));
  const limit = points.reduce((most, { strength }) => Math.max(most, Math.abs(strength ?? 0)), 0.2);
  const range = of === "sure" ? [0, 1] : [-limit - 0.05, limit + 0.05];
  const layout = {
    xaxis: axis(name, { range }),
    yaxis: axis("Pairs"),
    barmode: "stack",
    bargap: 0.06,
  };
  return figure(title, bars, { ...layout, height: 260 });
}

export default function HistogramsTab() {
  const { network } = useResult();
  const { points } = usePoints();
  const figures = useMemo(() => {
    const measure = network.measure === "difference" ? "Change" : "Partial correlation ρ";
    const strength = histogram("How strong", measure, points, "strength");
    const sure = histogram("How sure", "Probability", points, "sure");
    return hasProbabilities(network) ? [strength, sure] : [strength];
  }, [network, points]);
  return (
    <>
      <Card title="All pairs" description="Edges shown are in colour.">
        <div className="columns">
          {figures.map((each) => (
            <Chart key={each.title} figure={each} />
          ))}
        </div>
      </Card>
      <Card title="All markers">
        <Loaded query={useView("histograms")}>{({ markers }) => <Markers base={markers} />}</Loaded>
      </Card>
    </>
  );
}

function Markers({ base }: { base: Figure }) {
  const { markers } = useResult().network;
  const selection = useSelection();
  const marked = useMemo(() => {
    const outlines = selection.map((name) => {
      const trace = base.data[markers.indexOf(name)];
      const line = { ...(trace.line as object), color: INK, width: 2 };
      return { ...trace, line, hoverinfo: "skip", meta: SCREEN_ONLY };
    });
    return { ...base, data: [...base.data, ...outlines] };
  }, [base, markers, selection]);
  return <Chart figure={marked} onPoint={({ curveNumber }) => select([markers[curveNumber]])} />;
}
