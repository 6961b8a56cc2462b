import { useView } from "../../api";
import { Chart, type ChartPoint } from "../../charts/Chart";
import { select, useResult } from "../../result";
import { Card, count, Loaded } from "../../ui";

const open = ({ customdata }: ChartPoint) => customdata && select(customdata as string[]);

export default function PoolingTab() {
  const { edges, delta, donors } = useResult().network;
  const selected = edges.filter((edge) => edge.selected).length;
  const replicated = useView("comparison").data?.comparisons[0].replicates !== "cells";
  return (
    <Loaded query={useView("pooling")}>
      {({ moved, changed_on_cells: onCells, figure }) => (
        <Card
          title="What pooling would have done"
          description="Throwing samples together lets differences in level pass for links."
        >
          <p>
            Pooling would move {count(moved, "pair")} by more than 0.05 (in orange).{" "}
            {replicated &&
              onCells !== null &&
              `Counting every cell as a replicate would call ${count(onCells, "change")}, however slight. With ${donors ? "donors" : "samples"} as the replicates, ${selected} changed by more than ${delta}.`}
          </p>
          <Chart figure={figure} onPoint={open} />
        </Card>
      )}
    </Loaded>
  );
}
