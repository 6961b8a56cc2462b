/** Where each pair holds, at the reader's thresholds, in the populations' own networks. */
import { listing } from "../ui/format";
import { applyThresholds, type Network, pairCode, type Shown, type Thresholds } from "./pairs";

export type OwnNetwork = { name: string; network: Network; shown: Shown };
export type Holding = { names: string[]; opposed: boolean };

const MOST_NAMED = 3;
/** As many as fit under a pair in the edge table. */
const MOST_LETTERS = 30;

export function ownNetworks(
  networks: Network[],
  thresholds: Thresholds,
  whole: Network,
): OwnNetwork[] {
  return networks.map((network) => ({
    name: network.population ?? "",
    network,
    shown: applyThresholds(network, thresholds, whole),
  }));
}

/** By pair code, for the lines of the whole: `holds_in` and `opposite_in` of the edge table. */
export function holdings(whole: Shown, populations: OwnNetwork[]): Map<number, Holding> {
  const strengths = new Map(
    whole.pairs.map((pair) => [pairCode(pair.source, pair.target), pair.strength ?? 0]),
  );
  const found = new Map<number, Holding>();
  for (const { name, shown } of populations) {
    for (const { source, target, strength } of shown.lines) {
      const code = pairCode(source, target);
      const { names = [], opposed = false } = found.get(code) ?? {};
      const against = (strength ?? 0) * (strengths.get(code) ?? 0) < 0;
      found.set(code, { names: [...names, name], opposed: opposed || against });
    }
  }
  return found;
}

/** As in "in B cells only", "in 4 of 5 populations". */
export function whereItHolds(holding: Holding | undefined, total: number): string {
  const names = holding?.names ?? [];
  if (!names.length) return "in all populations taken together";
  if (names.length === total) return `in all ${total} populations`;
  const long = names.length > 1 && listing(names).length > MOST_LETTERS;
  return `in ${long || names.length > MOST_NAMED ? `${names.length} of ${total} populations` : listing(names)}`;
}

/** Those that the mixing of populations makes, unless they are drawn within populations too. */
export function linksBetween(network: Network, { lines }: Shown) {
  const drawn = new Set(lines.map(({ source, target }) => pairCode(source, target)));
  return network.between.filter(({ source, target }) => !drawn.has(pairCode(source, target)));
}
