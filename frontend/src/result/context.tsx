import { createContext, type ReactNode, use, useMemo } from "react";
import { type Fit, FitIdContext, type FitName, PopulationContext } from "../api";
import type { GraphNode, Selection } from "../graph";
import { setView, useViewState } from "../state/address";
import type { Point } from "../state/viewKey";
import { applyThresholds, type Network, type Shown, type Thresholds } from "./pairs";
import { type Holding, holdings, type OwnNetwork, ownNetworks } from "./populations";
import {
  COMPANIONS,
  DELTA,
  LAYOUT,
  PATHWAY,
  PATHWAY_PLACES,
  PICK,
  PLACES,
  RATE,
  RULE,
  TARGETS,
  THRESHOLD,
} from "./viewKeys";

export type Result = {
  fitId: string;
  /** Of the study. */
  title: string;
  /** Of this fit, told apart from the others. */
  name: string;
  /** On screen: the whole, or the population that the reader chose. */
  network: Network;
  whole: Network;
  /** Each population's own, once they have loaded. */
  populations?: Network[];
  /** The study's other finished fits that this reader may see. */
  others: FitName[];
  /** Only for the owner: the study's id, and the recipe and options of this fit. */
  fit?: Fit;
};

const ResultContext = createContext<Result | null>(null);
const ShownContext = createContext<Shown | null>(null);
type Populations = { each: OwnNetwork[]; holding: Map<number, Holding> };
const PopulationsContext = createContext<Populations | null>(null);

/** What does not change as the reader explores. */
export function useResult(): Result {
  return use(ResultContext) as Result;
}

/** What follows the sliders. */
export function useShown(): Shown {
  return use(ShownContext) as Shown;
}

/** Each population's own network, and where each pair holds. They follow the sliders too. */
export function usePopulations(): Populations {
  return use(PopulationsContext) as Populations;
}

/** The sliders as the reader set them, for `applyThresholds` on another fit. */
export function useThresholds(): Thresholds {
  const [delta] = useViewState(DELTA);
  const [rule] = useViewState(RULE);
  const [threshold] = useViewState(THRESHOLD);
  const [rate] = useViewState(RATE);
  return useMemo(() => ({ delta, rule, threshold, rate }), [delta, rule, threshold, rate]);
}

export function select(selection: Selection) {
  setView(PICK, selection);
}

export function useSelection(): Selection {
  const { markers } = useResult().network;
  const [names] = useViewState(PICK);
  return useMemo(
    () => [...new Set(names)].filter((name) => markers.includes(name)).slice(0, 2),
    [names, markers],
  );
}

/** The other fits on screen, which go into links and reports with this one. */
export function useCompanions(): [FitName[], (ids: string[]) => void] {
  const { others } = useResult();
  const [ids, setIds] = useViewState(COMPANIONS);
  return [useMemo(() => others.filter(({ id }) => ids.includes(id)), [others, ids]), setIds];
}

/** The markers where the reader has them: spread `{ nodes, ring, onMove }` into a Graph. */
export function usePlacement() {
  const { network } = useResult();
  const [layout] = useViewState(LAYOUT);
  const [moved, setMoved] = useViewState(PLACES[layout]);
  return useMemo(
    () => ({
      nodes: network[layout].map((at, index): GraphNode => {
        const name = network.markers[index];
        return { name, at: moved.get(name) ?? (at as Point) };
      }),
      ring: layout === "circle",
      onMove: (name: string, to: Point) => setMoved(new Map(moved).set(name, to)),
    }),
    [network, layout, moved, setMoved],
  );
}

/** The same for a causal fit, whose places the `pathway` view holds. */
export function usePathwayLayout() {
  const { network } = useResult();
  const [chosen, setArrangement] = useViewState(PATHWAY);
  // Layers would suggest an order where none was found.
  const usual = network.edges.some((edge) => edge.selected) ? "layers" : "circle";
  const arrangement = chosen === "auto" ? usual : chosen;
  const [targets, setTargets] = useViewState(TARGETS);
  const [moved, setMoved] = useViewState(PATHWAY_PLACES[arrangement]);
  return { arrangement, setArrangement, targets, setTargets, moved, setMoved } as const;
}

export function ResultProvider({ result, children }: { result: Result; children: ReactNode }) {
  const thresholds = useThresholds();
  const { network, whole, populations } = result;
  const shown = useMemo(
    () => applyThresholds(network, thresholds, whole),
    [network, thresholds, whole],
  );
  const own = useMemo(() => {
    const each = ownNetworks(populations ?? [], thresholds, whole);
    return { each, holding: holdings(shown, each) };
  }, [populations, thresholds, whole, shown]);
  return (
    <FitIdContext value={result.fitId}>
      <ResultContext value={result}>
        <PopulationContext value={network.population}>
          <ShownContext value={shown}>
            <PopulationsContext value={own}>{children}</PopulationsContext>
          </ShownContext>
        </PopulationContext>
      </ResultContext>
    </FitIdContext>
  );
}
