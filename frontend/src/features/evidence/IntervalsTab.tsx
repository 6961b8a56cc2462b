import { useMemo } from "react";
import { Chart } from "../../charts/Chart";
import { useResult, useShown } from "../../result";
import { useViewState } from "../../state/address";
import { choiceKey } from "../../state/viewKey";
import { Card, Segmented } from "../../ui";
import { groupBy } from "../../ui/groupBy";
import { axis, deltaBand, figure, ringed } from "./marks";
import { usePoints } from "./usePoints";

const SIZES = ["30", "100", "300"] as const;
const ROWS = choiceKey("intervals", SIZES);

export default function IntervalsTab() {
  const { measure } = useResult().network;
  const { delta } = useShown();
  const { points, pick } = usePoints();
  const [size, setSize] = useViewState(ROWS);
  const forest = useMemo(() => {
    const rows = points
      .filter(({ picked }, rank) => rank < Number(size) || picked)
      .toSorted((a, b) => (b.strength ?? 0) - (a.strength ?? 0))
      .map((point, y) => ({ ...point, y }));
    const dots = (chosen: typeof rows, marker?: object) => ({
      mode: "markers",
      x: chosen.map(({ strength }) => strength),
      y: chosen.map(({ y }) => y),
      text: chosen.map(({ name }) => name),
      customdata: chosen.map(({ ends }) => ends),
      hovertemplate: "%{text}: %{x:.2f}<extra></extra>",
      marker,
    });
    const traces = [...groupBy(rows, ({ colour }) => colour)].flatMap(([color, chosen]) => [
      {
        mode: "lines",
        x: chosen.flatMap(({ edge }) => [edge.lower, edge.upper, null]),
        y: chosen.flatMap(({ y }) => [y, y, null]),
        line: { color, width: 2 },
        hoverinfo: "skip",
      },
      dots(chosen, { color, size: 8 }),
    ]);
    const picked = rows.filter((row) => row.picked);
    return figure("Posterior means with 90% intervals", [...traces, ringed(dots(picked))], {
      xaxis: axis(measure === "difference" ? "Change" : "Strength (partial correlation ρ)"),
      yaxis: axis("", {
        tickvals: rows.map(({ y }) => y),
        ticktext: rows.map(({ name }) => name),
        range: [rows.length - 0.5, -1.5],
        ticklabelstandoff: 6,
        showgrid: false,
        zeroline: false,
      }),
      shapes: delta ? [deltaBand(delta)] : [],
      height: 80 + 19 * rows.length,
    });
  }, [points, size, delta, measure]);
  const options = SIZES.map((value) => ({ value, label: `Best ${value}` }));
  return (
    <Card
      title="How strong is each link?"
      description="Edges shown are in colour. Click a dot to inspect its pair."
      actions={<Segmented label="Pairs listed" value={size} options={options} onChange={setSize} />}
    >
      <Chart figure={forest} onPoint={pick} />
    </Card>
  );
}
