import { useMemo } from "react";
import {
  Card,
  count,
  decimal,
  Empty,
  ErrorNotice,
  INK,
  percent,
  Scroll,
  Swatch,
  signColour,
} from "../../ui";
import { select, usePlacement, useResult } from "../context";
import { captionOf, legendOf, lineOf, tally } from "../drawing";
import { GraphCard } from "../GraphCard";
import { SettledBadge } from "../Heading";
import { LayoutControls } from "../LayoutControls";
import { pairCode } from "../pairs";
import { type Compared, useCompared } from "./compared";
import { type Contested, disagreements, onMarkers } from "./disagreements";
import { FitChooser } from "./FitChooser";

const LISTED = 100;

export function SideBySideTab() {
  const { others } = useResult();
  const { fits, error } = useCompared();
  const { agreed, contested } = useMemo(() => disagreements(fits), [fits]);
  if (!others.length) {
    return (
      <Card>
        <Empty title="There is only one fit so far">
          Choose “Try another model” above. The fits then appear here on one layout, with the edges
          on which they disagree.
        </Empty>
      </Card>
    );
  }
  return (
    <>
      <div className="row spread">
        <FitChooser label="Compare with" />
        <div className="row">
          <LayoutControls />
        </div>
      </div>
      <ErrorNotice error={error} />
      <div className="columns">
        {fits.map((fit) => (
          <FitGraph key={fit.id} fit={fit} contested={contested} />
        ))}
        {fits.length === 1 && (
          <Card>
            <Empty title="Tick a fit above to see it here" />
          </Card>
        )}
      </div>
      {fits.length > 1 && (
        <Card
          title="Where they disagree"
          description={`The fits agree on ${count(agreed, "edge")} and disagree on ${contested.length}, in whether it is shown or in its sign.${contested.length > LISTED ? ` The first ${LISTED} are listed.` : ""}`}
        >
          {contested.length > 0 && <Disagreements fits={fits} contested={contested} />}
        </Card>
      )}
    </>
  );
}

function FitGraph({ fit, contested }: { fit: Compared; contested: Contested[] }) {
  const { markers } = useResult().network;
  const { network, shown, title } = fit;
  const lines = useMemo(() => {
    const codes = new Set(contested.map(({ source, target }) => pairCode(source, target)));
    return onMarkers(shown.lines, network.markers, markers).map((pair) => ({
      ...lineOf(pair),
      dashed: codes.has(pairCode(pair.source, pair.target)),
    }));
  }, [shown, network, markers, contested]);
  const missing = markers.filter((name) => !network.markers.includes(name));
  const extra = network.markers.filter((name) => !markers.includes(name));
  const caveats = [
    missing.length ? `Not in this fit: ${missing.join(", ")}.` : "",
    extra.length ? `Fitted but not drawn: ${extra.join(", ")}.` : "",
  ];
  return (
    <GraphCard
      label={title}
      {...usePlacement()}
      lines={lines}
      legend={[...legendOf(network, false), { label: "Fits disagree", colour: INK, dashed: true }]}
      caption={[`${title}.`, captionOf(network, shown), ...caveats].join(" ").trim()}
      toolbar={
        <>
          <h2>{title}</h2>
          <span className="muted small">{tally(shown)[0]}</span>
          {!network.convergence.settled && <SettledBadge network={network} />}
        </>
      }
    />
  );
}

function Disagreements({ fits, contested }: { fits: Compared[]; contested: Contested[] }) {
  const { markers } = useResult().network;
  return (
    <Scroll label="Disagreements" maxHeight={420}>
      <table className="table">
        <thead>
          <tr>
            <th>Pair</th>
            {fits.map(({ id, title }) => (
              <th key={id}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {contested.slice(0, LISTED).map(({ source, target, rows }) => (
            <tr key={pairCode(source, target)}>
              <th scope="row">
                <button
                  type="button"
                  className="text-button"
                  onClick={() => select([markers[source], markers[target]])}
                >
                  {markers[source]} – {markers[target]}
                </button>
              </th>
              {fits.map(({ id }, index) => (
                <td key={id}>
                  <Opinion row={rows[index]} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroll>
  );
}

function Opinion({ row }: { row: Contested["rows"][number] }) {
  if (row === undefined) return <span className="muted">Not fitted</span>;
  if (row?.edge.tested === false) return <span className="muted">Not tested</span>;
  const sure = row?.sure == null ? "" : ` · probability ${percent(row.sure)}`;
  if (!row?.shown) return <span className="muted">No edge{sure}</span>;
  return (
    <>
      <Swatch colour={signColour(row.strength ?? 0)} /> {decimal(row.strength ?? 0)}
      {sure}
    </>
  );
}
