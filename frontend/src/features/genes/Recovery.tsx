import { useMemo } from "react";
import { useView, type ViewAnswer } from "../../api";
import { Chart } from "../../charts/Chart";
import { threeDigits, useResult, useShown } from "../../result";
import { type Scoring, scoreAgainstReference } from "../../result/reference/scoring";
import { Card, count, grouped, Loaded } from "../../ui";

/** This fit against the reference, which needs no further fit. */
export function Recovery() {
  const { network } = useResult();
  const shown = useShown();
  const scoring = useMemo(() => scoreAgainstReference(network, shown), [network, shown]);
  const recovery = useView("recovery", undefined, { enabled: scoring !== null });
  if (!scoring) return null;
  return (
    <Card title="This fit against the reference">
      <p>
        The {count(shown.lines.length, "edge")} shown find {grouped(scoring.found)} of the
        reference’s {count(scoring.known, "link")}. The ranking’s average precision is{" "}
        <strong>{threeDigits(scoring.averagePrecision)}</strong>, against{" "}
        {threeDigits(scoring.chance)} by chance.
      </p>
      <Loaded query={recovery} label="Scoring this fit">
        {({ figure }) => <Curve figure={figure} current={scoring.current} />}
      </Loaded>
    </Card>
  );
}

/** The server's curve, with its dot moved to the edges shown. */
function Curve({
  figure,
  current,
}: Pick<ViewAnswer<"recovery">, "figure"> & Pick<Scoring, "current">) {
  const moved = useMemo(() => {
    const dot = { x: current?.slice(0, 1) ?? [], y: current?.slice(1) ?? [] };
    const data = figure.data.map((trace) =>
      trace.mode === "markers" ? { ...trace, ...dot } : trace,
    );
    return { ...figure, data };
  }, [figure, current]);
  return <Chart figure={moved} />;
}
