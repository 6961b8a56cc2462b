import { useView } from "../../api";
import { Chart } from "../../charts/Chart";
import { type EdgeProps, useResult } from "../../result";
import { decimal, Loaded } from "../../ui";

export default function EdgeBatches(props: EdgeProps) {
  const { markers } = useResult().network;
  const [source, target] = markers.filter((name) => [props.source, props.target].includes(name));
  return (
    <Loaded query={useView("batches", { source, target })}>
      {({ strengths, figure }) => {
        const values = Object.values(strengths);
        return (
          <div className="stack tight">
            <Chart figure={figure} />
            <p className="muted small">
              From batch to batch its strength runs from {decimal(Math.min(...values))} to{" "}
              {decimal(Math.max(...values))}.
            </p>
          </div>
        );
      }}
    </Loaded>
  );
}
