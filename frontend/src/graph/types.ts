import type { Point } from "../state/viewKey";

export type GraphNode = {
  name: string;
  /** From -1 to 1, with y downwards. */
  at: Point;
  /** Filled, with a bold label: a regulator, a searched gene. */
  marked?: boolean;
  shape?: "circle" | "square";
  colour?: string;
  /** Draws the node without its label, in a crowded graph. */
  unlabelled?: boolean;
};

export type GraphLine = {
  /** Indices into the nodes. */
  source: number;
  target: number;
  colour: string;
  /** Sets the width, as a partial correlation of this size does. */
  strength?: number;
  /** Sets the opacity. Null where the model gives no probability. */
  sure?: number | null;
  dashed?: boolean;
  dotted?: boolean;
  arrow?: boolean;
  /** Shown on hover, after the two names. */
  hint?: string;
};

export type LegendKey = {
  label: string;
  colour: string;
  strength?: number;
  sure?: number;
  dashed?: boolean;
  dotted?: boolean;
  arrow?: boolean;
  /** A line unless it says otherwise. */
  shape?: "underlay" | "circle" | "square" | "heading";
};

/** A colour for each of the first nodes, and what the colours mean. */
export type Colouring = { title: string; keys: LegendKey[]; colours: string[] };

/** No names, one marker's, or a pair's. */
export type Selection = string[];
