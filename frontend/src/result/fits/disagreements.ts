import { type Pair, pairCode, withoutReverses } from "../pairs";
import type { Compared } from "./compared";

export type Contested = {
  /** Indices into the first fit's markers. */
  source: number;
  target: number;
  /** By fit: its row, null if it lists none, undefined if it lacks one of the markers. */
  rows: (Pair | null | undefined)[];
};

/** A fit's pairs, indexed by other markers. Those with a marker not among them are dropped. */
export function onMarkers(pairs: Pair[], own: string[], markers: string[]): Pair[] {
  const index = own.map((name) => markers.indexOf(name));
  return pairs
    .map((pair) => ({ ...pair, source: index[pair.source], target: index[pair.target] }))
    .filter(({ source, target }) => source >= 0 && target >= 0);
}

/** Among the pairs that some fit draws: how many all agree on, and the rest. */
export function disagreements(fits: Pick<Compared, "network" | "shown">[]) {
  const { markers } = fits[0].network;
  const tables = fits.map(({ network, shown }) => {
    const pairs = withoutReverses(onMarkers(shown.pairs, network.markers, markers));
    return new Map(pairs.map((pair) => [pairCode(pair.source, pair.target), pair]));
  });
  const drawn = new Map(tables.flatMap((table) => [...table].filter(([, pair]) => pair.shown)));
  const contested: Contested[] = [];
  let agreed = 0;
  for (const [code, { source, target }] of drawn) {
    const rows = fits.map(({ network }, fit) =>
      network.markers.includes(markers[source]) && network.markers.includes(markers[target])
        ? (tables[fit].get(code) ?? null)
        : undefined,
    );
    const opinions = rows
      .filter((row) => row !== undefined && row?.edge.tested !== false)
      .map((row) => (row?.shown ? Math.sign(row.strength ?? 0) : "absent"));
    if (new Set(opinions).size > 1) contested.push({ source, target, rows });
    else if (opinions.length > 1) agreed += 1;
  }
  return { agreed, contested };
}
