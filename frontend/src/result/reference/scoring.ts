/** Precision and recall without regard to direction, as in edgewise/results/edges.py. */
import type { Point } from "../../state/viewKey";
import { type Network, type Shown, withoutReverses } from "../pairs";

export type Scoring = {
  /** Recall and precision, one point for each distinct rank among the listed pairs. */
  curve: Point[];
  averagePrecision: number;
  chance: number;
  /** Reference pairs that the fit could have found. */
  known: number;
  /** How many of the lines on screen are among them. */
  found: number;
  /** Recall and precision of those lines; null without any. */
  current: Point | null;
};

/** Only tested pairs count, and those that the fit does not list tie for last. */
export function scoreAgainstReference(network: Network, shown: Shown): Scoring | null {
  if (!network.reference?.scoring) return null;
  const { known, chance, average_precision: overAllPairs } = network.reference.scoring;
  const ranked = withoutReverses(shown.pairs)
    .filter(({ edge }) => edge.scorable)
    .sort((a, b) => b.rank - a.rank);

  const curve: Point[] = [];
  let [hits, area] = [0, 0];
  for (const [index, pair] of ranked.entries()) {
    hits += Number(pair.known);
    if (ranked[index + 1]?.rank === pair.rank) continue;
    const [recall, precision] = [hits / known, hits / (index + 1)];
    area += precision * (recall - (curve.at(-1)?.[0] ?? 0));
    curve.push([recall, precision]);
  }

  const found = shown.lines.filter((pair) => pair.known && pair.edge.scorable).length;
  return {
    curve,
    // The page has only the best pairs of a wide network, whose ranking no slider moves.
    averagePrecision: network.wide ? overAllPairs : area + chance * (1 - hits / known),
    chance,
    known,
    found,
    current: shown.lines.length ? [found / known, found / shown.lines.length] : null,
  };
}
