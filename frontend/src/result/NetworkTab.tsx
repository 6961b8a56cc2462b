import { useMemo } from "react";
import { useViewState } from "../state/address";
import { Boundary, Card, Checkbox } from "../ui";
import { usePlacement, useResult, useShown } from "./context";
import { captionOf, legendOf, lineOf } from "./drawing";
import { partsFor } from "./features";
import { GraphCard, useMainHeight } from "./GraphCard";
import { LayoutControls } from "./LayoutControls";
import { UNDERLAID } from "./viewKeys";

export const NOTES_ID = "notes";

export function NetworkTab() {
  const { network } = useResult();
  const Main = partsFor(network, "mainViews")[0]?.Component ?? MainGraph;
  const notes = network.notes.filter(({ level }) => level === "info");
  return (
    <>
      <div data-main-view className="stack">
        <Boundary>
          <Main />
        </Boundary>
      </div>
      {notes.length > 0 && (
        <Card title="Notes on this fit">
          <ul id={NOTES_ID} className="notes">
            {notes.map(({ text }) => (
              <li key={text}>{text}</li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

function MainGraph() {
  const { network } = useResult();
  const shown = useShown();
  const [underlaid, setUnderlaid] = useViewState(UNDERLAID);
  const underlay = underlaid ? network.reference?.arcs : undefined;
  return (
    <GraphCard
      label="Network"
      main
      cornered
      {...usePlacement()}
      lines={useMemo(() => shown.lines.map(lineOf), [shown])}
      underlay={underlay}
      height={useMainHeight()}
      legend={legendOf(network, underlay !== undefined)}
      caption={captionOf(network, shown)}
      toolbar={
        <>
          <LayoutControls />
          {network.reference && (
            <Checkbox checked={underlaid} onChange={setUnderlaid}>
              Reference
            </Checkbox>
          )}
        </>
      }
    />
  );
}
