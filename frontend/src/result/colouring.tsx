/** Markers coloured by class, level or change of level. The server picks the colours. */
import { useViewState } from "../state/address";
import { useResult } from "./context";
import type { Network } from "./pairs";
import { COLOUR_BY, COMPARISON } from "./viewKeys";

const NAMES = {
  plain: "Plain markers",
  class: "By class",
  level: "By level",
  change: "By change of level",
};
type By = keyof typeof NAMES;

/** The reader's choice, for the network on screen or for one population's. */
export function useColouring(own?: Network) {
  const { network } = useResult();
  const [by] = useViewState(COLOUR_BY);
  const [comparison] = useViewState(COMPARISON);
  const found = (own ?? network).colourings.filter((one) => one.by === by);
  return found.find((one) => one.comparison === comparison) ?? found.at(0);
}

/** Panels of conditions have `changes` even where the fit compared none. */
export function ColourChoice({ changes = false }) {
  const { colourings } = useResult().network;
  const [by, setBy] = useViewState(COLOUR_BY);
  const offered = new Set<By>(["plain", ...colourings.map((one) => one.by)]);
  if (changes) offered.add("change");
  if (!colourings.length) return null;
  return (
    <select
      aria-label="Colours of the markers"
      value={offered.has(by) ? by : "plain"}
      onChange={({ target }) => setBy(target.value as By)}
    >
      {[...offered].map((one) => (
        <option key={one} value={one}>
          {NAMES[one]}
        </option>
      ))}
    </select>
  );
}
