import { useMemo } from "react";
import { useViewState } from "../state/address";
import { Boundary, Card, Checkbox, MUTED, SERIES } from "../ui";
import { ColourChoice, useColouring } from "./colouring";
import { usePlacement, usePopulations, useResult, useShown } from "./context";
import { captionOf, legendOf, lineOf } from "./drawing";
import { partsFor } from "./features";
import { GraphCard, useMainHeight } from "./GraphCard";
import { LayoutControls } from "./LayoutControls";
import { pairCode } from "./pairs";
import { linksBetween, whereItHolds } from "./populations";
import { BETWEEN, UNDERLAID } from "./viewKeys";

export const NOTES_ID = "notes";
const OPPOSED = { label: "Sign differs by population", colour: SERIES[3] };
const ONLY_BETWEEN = { label: "Only between populations", colour: MUTED, dashed: true };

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
  const [showsBetween, setBetween] = useViewState(BETWEEN);
  const { each, holding } = usePopulations();
  const lines = useMemo(() => {
    if (!network.own_networks.length) return shown.lines.map(lineOf);
    const within = shown.lines.map((pair) => {
      const [line, holds] = [lineOf(pair), holding.get(pairCode(pair.source, pair.target))];
      const hint = each.length ? `${line.hint}, ${whereItHolds(holds, each.length)}` : line.hint;
      return { ...line, hint, colour: holds?.opposed ? OPPOSED.colour : line.colour };
    });
    const between = (showsBetween ? linksBetween(network, shown) : []).map((link) => ({
      ...link,
      ...ONLY_BETWEEN,
      hint: "linked only between populations",
    }));
    return [...within, ...between];
  }, [network, shown, each, holding, showsBetween]);
  const keys = [OPPOSED, ONLY_BETWEEN].filter((key) =>
    lines.some(({ colour }) => colour === key.colour),
  );
  return (
    <GraphCard
      label="Network"
      main
      cornered
      {...usePlacement()}
      colouring={useColouring()}
      lines={lines}
      underlay={underlay}
      height={useMainHeight()}
      legend={[...legendOf(network, underlay !== undefined), ...keys]}
      caption={captionOf(network, shown)}
      toolbar={
        <>
          <LayoutControls />
          <ColourChoice />
          {network.between.length > 0 && (
            <Checkbox checked={showsBetween} onChange={setBetween}>
              Between populations
            </Checkbox>
          )}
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
