/** Precision and recall without regard to direction, as in edgewise.results.reference.py. */
import type { Point } from "../../state/viewKey";
import { type Network, type Pair, pairCode, type Shown } from "../pairs";

export type Scoring = {
  /** Recall and precision, one point for each distinct score. */
  curve: Point[];
  averagePrecision: number;
  chance: number;
  known: number;
  /** How many of the lines on screen are in the reference. */
  found: number;
  /** Recall and precision of those lines; null without any. */
  current: Point | null;
};

export function scoreAgainstReference(network: Network, shown: Shown): Scoring | null {
  if (!network.reference?.pairs) return null;
  const known = network.reference.pairs;
  const truth = new Set(network.reference.arcs.map(([a, b]) => pairCode(a, b)));
  const codeOf = ({ source, target }: Pair) => pairCode(source, target);

  const best = new Map<number, number>();
  for (const pair of shown.pairs) {
    const score = (pair.edge.extras.link_probability as number | undefined) ?? pair.score;
    best.set(codeOf(pair), Math.max(score, best.get(codeOf(pair)) ?? score));
  }
  const ranked = [...best].sort((a, b) => b[1] - a[1]);

  const curve: Point[] = [];
  let [hits, averagePrecision] = [0, 0];
  for (const [index, [code, score]] of ranked.entries()) {
    hits += Number(truth.has(code));
    if (ranked[index + 1]?.[1] === score) continue;
    const [recall, precision] = [hits / known, hits / (index + 1)];
    averagePrecision += precision * (recall - (curve.at(-1)?.[0] ?? 0));
    curve.push([recall, precision]);
  }

  const found = shown.lines.filter((pair) => truth.has(codeOf(pair))).length;
  const markers = network.markers.length;
  return {
    curve,
    averagePrecision,
    chance: known / ((markers * (markers - 1)) / 2),
    known,
    found,
    current: shown.lines.length ? [found / known, found / shown.lines.length] : null,
  };
}
