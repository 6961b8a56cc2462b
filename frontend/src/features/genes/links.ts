/** Sparse lists of edges. */
import type { AnalysisAnswer, ViewAnswer } from "../../api";

export type Overview = ViewAnswer<"overview">;

export type Link = {
  source: number;
  target: number;
  strength: number | null;
  known: boolean;
  arrow?: boolean;
  sure?: number | null;
};

export type Neighbour = { gene: number; strength: number; known: boolean; link: Link };

/** From the columns in which another method's network is sent. */
export function linksOf({ network }: AnalysisAnswer<"methods">["curves"][number]): Link[] {
  return network.source.map((source, at) => ({
    source,
    target: network.target[at],
    strength: network.strength[at],
    known: network.known[at],
  }));
}

export function degreesOf(links: Link[], genes: number): number[] {
  const degrees = new Array<number>(genes).fill(0);
  for (const { source, target } of links) {
    degrees[source]++;
    degrees[target]++;
  }
  return degrees;
}

/** Strongest first. */
export function neighboursOf(links: Link[], gene: number): Neighbour[] {
  return links
    .filter(({ source, target }) => source === gene || target === gene)
    .map((link) => ({
      gene: link.source + link.target - gene,
      strength: link.strength ?? 0,
      known: link.known,
      link,
    }))
    .sort((a, b) => Math.abs(b.strength) - Math.abs(a.strength));
}
