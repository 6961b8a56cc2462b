import type { Edge, Network, Thresholds } from "./pairs";

export const UNTOUCHED: Thresholds = { delta: null, rule: null, threshold: null, rate: null };

/** A graph view of markers a to d, with only the fields that the page's logic reads. */
export function networkOf(edges: Partial<Edge>[], settings: Partial<Network> = {}): Network {
  const usual = {
    strength: 0.3,
    score: 0,
    probability: null,
    sure: null,
    rank: null,
    selected: false,
    shown: false,
    tested: true,
  };
  return {
    markers: [..."abcd"],
    delta: 0.1,
    deltas: [],
    rules: [],
    false_discovery_rate: null,
    path: null,
    directed: false,
    reference: null,
    edges: edges.map((edge) => ({ ...usual, curves: {}, path: [], extras: {}, ...edge })),
    ...settings,
  } as Network;
}
