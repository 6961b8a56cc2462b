import { ArrowLeftRight } from "lucide-react";
import { useState } from "react";
import { useView } from "../../api";
import { Chart } from "../../charts/Chart";
import { type EdgeProps, useResult } from "../../result";
import { Button } from "../../ui";
import { usePair } from "./usePair";

/** One marker's distribution along the other. An arrow's cause starts on the horizontal axis. */
export function Response(props: EdgeProps) {
  const { markers } = useResult().network;
  const { pair } = usePair(props);
  const [swapped, setSwapped] = useState(false);
  const ends = pair ? [markers[pair.source], markers[pair.target]] : [props.source, props.target];
  const [along, marker] = swapped ? ends.toReversed() : ends;
  // A report holds the curves of the links that it draws, and of no other pair.
  const { data } = useView("response", { along, marker }, { keepPrevious: true });
  if (!data?.curve) return null;
  return (
    <div className="stack tight">
      <Chart figure={data.curve} />
      <p className="muted small">{data.explanation}</p>
      <div>
        <Button size="small" icon={ArrowLeftRight} onClick={() => setSwapped(!swapped)}>
          Swap the axes
        </Button>
      </div>
    </div>
  );
}
