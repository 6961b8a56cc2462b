import { byName } from "../../ui";
import type { Pair } from "../pairs";

export const SORTS = ["-sure", "sure", "-strength", "strength", "pair", "-pair"] as const;
export type Sort = (typeof SORTS)[number];

/** Every word must be part of one of the two names, so "raf mek" finds that pair. */
export function searchRows(pairs: Pair[], markers: string[], search: string): Pair[] {
  const words = search
    .toLowerCase()
    .split(/[\s,–]+/)
    .filter(Boolean);
  const names = markers.map((name) => name.toLowerCase());
  return pairs.filter(({ source, target }) =>
    words.every((word) => names[source].includes(word) || names[target].includes(word)),
  );
}

/** A leading minus sorts downwards. `pairs` come best first, as in every export. */
export function sortRows(pairs: Pair[], markers: string[], sort: Sort): Pair[] {
  if (sort.endsWith("sure")) return sort === "sure" ? pairs.toReversed() : pairs;
  const compare = {
    strength: (a: Pair, b: Pair) => Math.abs(a.strength ?? 0) - Math.abs(b.strength ?? 0),
    pair: (a: Pair, b: Pair) =>
      byName(markers[a.source], markers[b.source]) || byName(markers[a.target], markers[b.target]),
  }[sort.replace("-", "") as "strength" | "pair"];
  return pairs.toSorted(sort.startsWith("-") ? (a, b) => compare(b, a) : compare);
}
