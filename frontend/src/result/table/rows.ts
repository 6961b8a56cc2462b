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

// In pixels, as in result.css. A letter is as wide as a capital.
const [ONE_LINE, FURTHER_LINE, BESIDE_NAMES, LETTER, MOST_LINES] = [36, 16, 218, 8, 4];

/** All rows are equally high, with room for the longest names to wrap. */
export function rowHeight(rows: Pair[], markers: string[], width: number): number {
  const letters = Math.max(10, (width - BESIDE_NAMES) / LETTER);
  const lines = rows.reduce((most, { source, target }) => {
    const [first, second] = [markers[source].length + 2, markers[target].length + 1];
    const wrapped = Math.ceil(first / letters) + Math.ceil(second / letters);
    return Math.max(most, first + second <= letters ? 1 : wrapped);
  }, 1);
  return ONE_LINE + FURTHER_LINE * (Math.min(lines, MOST_LINES) - 1);
}
