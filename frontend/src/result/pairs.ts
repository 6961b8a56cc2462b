/** What the sliders make of a fit. The test vectors hold it to edgewise/results/edges.py. */

import type { ViewAnswer } from "../api";
import { groupBy } from "../ui/groupBy";

export type Network = ViewAnswer<"graph">;
export type Edge = Network["edges"][number];

/** Null stands for the fit's own choice. */
export type Thresholds = {
  delta: number | null;
  rule: string | null;
  /** A probability or, for a model without them, a penalty or score. */
  threshold: number | null;
  /** A false-discovery rate, which overrules `threshold`. */
  rate: number | null;
};

export type Pair = {
  edge: Edge;
  source: number;
  target: number;
  /** Of the edge table's row: for a directed model, of the arrow. */
  probability: number | null;
  /** That the two are linked at all. */
  sure: number | null;
  strength: number | null;
  /** Orders the rows. */
  score: number;
  /** Orders the pairs without regard to direction, for scoring against a reference. */
  rank: number;
  shown: boolean;
  arrow: boolean;
  /** Whether the reference joins the two, either way round. */
  known: boolean;
};

export type Shown = {
  delta: number;
  rule: string | null;
  /** The probability, penalty or score in force. */
  threshold: number;
  rate: number | null;
  /** Whether the model's own selection stands, with no threshold applied. */
  own: boolean;
  /** Every row of the edge table, best first. */
  pairs: Pair[];
  /** The same, but for a comparison with a row for each pair in every population. */
  rows: Pair[];
  /** One for each line on screen. */
  lines: Pair[];
  expectedFalse: number | null;
};

const MOST_GROUPED_MARKERS = 100;
const TIE_BREAK = 1e-6;
const RATE_SLACK = 1e-9;

export function hasProbabilities(network: Network): boolean {
  return network.edges.some((edge) => edge.probability !== null);
}

/** Whether the conditions' networks can be set side by side. */
export function hasGroups({ expression, markers, conditions, kind }: Network): boolean {
  const several = conditions.length > 1 || kind === "difference";
  return several && !expression && markers.length <= MOST_GROUPED_MARKERS;
}

/** The same for both directions. */
export function pairCode(a: number, b: number): number {
  return Math.min(a, b) * 2 ** 16 + Math.max(a, b);
}

export function nearestIndex(stops: number[], value: number): number {
  const gap = (index: number) => Math.abs(stops[index] - value);
  return stops.reduce((best, _, index) => (gap(index) < gap(best) ? index : best), 0);
}

/** The slider's falling stops for a model without probabilities. */
export function scoreStops(network: Network): number[] {
  return network.path?.penalties ?? [...new Set(network.edges.map((edge) => edge.score))];
}

/** The threshold that keeps the most pairs, each more likely than not, at a false share `rate`. */
export function thresholdAtRate(probabilities: number[], rate: number): number {
  const falling = probabilities.toSorted((a, b) => b - a);
  let [expectedFalse, threshold] = [0, 1];
  for (const [index, probability] of falling.entries()) {
    expectedFalse += 1 - probability;
    if (probability <= 0.5 || expectedFalse > rate * (index + 1) + RATE_SLACK) break;
    // Pairs that tie are kept all or none.
    const next = falling[index + 1] ?? 0;
    if (next < probability) threshold = Math.max(0.5, (probability + next) / 2);
  }
  return threshold;
}

/** One pair for each two markers: its arrow if it has one, or else its best row. */
export function withoutReverses(pairs: Pair[]): Pair[] {
  const kept = new Map<number, Pair>();
  for (const pair of pairs) {
    const code = pairCode(pair.source, pair.target);
    if (!kept.has(code) || (pair.arrow && !kept.get(code)?.arrow)) kept.set(code, pair);
  }
  return pairs.filter((pair) => kept.get(pairCode(pair.source, pair.target)) === pair);
}

/** Of each pair in each comparison, the population where the evidence is strongest. */
function surestPopulations(rows: Pair[]): Pair[] {
  const alike = groupBy(rows, (row) => `${row.source} ${row.target} ${row.edge.extras.comparison}`);
  return [...alike.values()].map(([best]) => best);
}

function ownThreshold(network: Network): number {
  if (hasProbabilities(network)) return 0.5;
  if (network.path) return network.path.penalties[network.path.chosen];
  return (network.edges.findLast((edge) => edge.shown) ?? network.edges[0])?.score ?? 0;
}

function pairsAt(network: Network, delta: number, rule: string | null): Pair[] {
  const stop = network.deltas.indexOf(delta);
  const pairs = network.edges.map((edge): Pair => {
    const { source, target, strength, shown, known } = edge;
    let { probability, sure, score } = edge;
    if (rule !== null) {
      probability = edge.curves[rule][stop] ?? 0;
      sure = probability;
      score = (1 - TIE_BREAK) * probability + TIE_BREAK * edge.sizes[rule];
    }
    const rank = edge.rank ?? score;
    return {
      edge,
      source,
      target,
      probability,
      sure,
      strength,
      score,
      rank,
      shown,
      known,
      arrow: false,
    };
  });
  if (rule === null) return pairs;
  return pairs.sort((a, b) => b.score - a.score || a.source - b.source || a.target - b.target);
}

/** A comparison's populations share one false-discovery rate, which is that of the `whole`. */
export function applyThresholds(network: Network, asked: Thresholds, whole = network): Shown {
  const { deltas, rules, path, directed } = network;
  const delta = deltas[nearestIndex(deltas, asked.delta ?? network.delta)] ?? network.delta;
  const rule = rules.find((name) => name === asked.rule) ?? rules[0] ?? null;
  const compared = network.kind === "difference";
  const rows = pairsAt(network, delta, rule);
  const pairs = compared ? surestPopulations(rows) : rows;
  const bayesian = hasProbabilities(network);

  const ownRate = asked.threshold === null ? network.false_discovery_rate : null;
  const rate = bayesian ? (asked.rate ?? ownRate) : null;
  const threshold =
    rate === null
      ? (asked.threshold ?? ownThreshold(network))
      : thresholdAtRate(
          (compared ? pairsAt(whole, delta, rule) : rows).map((pair) => pair.sure ?? 0),
          rate,
        );

  const own = asked.threshold === null && rate === null && rule === null;
  const stepsFromEnd = path && nearestIndex(path.penalties, threshold) - path.penalties.length;
  for (const pair of rows) {
    if (!own && stepsFromEnd) {
      pair.strength = pair.edge.path.at(stepsFromEnd) ?? 0;
      pair.shown = pair.strength !== 0;
    } else if (!own) {
      pair.shown = pair.sure === null ? pair.score >= threshold : pair.sure > threshold;
    }
    pair.arrow = pair.shown && pair.edge.oriented;
  }

  const shown = pairs.filter((pair) => pair.shown);
  const lines = directed ? withoutReverses(shown) : shown;
  const expectedFalse = bayesian
    ? lines.reduce((sum, { sure }) => sum + (1 - (sure ?? 0)), 0)
    : null;
  return { delta, rule, threshold, rate, own, pairs, rows, lines, expectedFalse };
}
