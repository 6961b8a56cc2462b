/** The populations as the user sees them, and the recipe's edits that each action leads to. */

import type { Schemas } from "../../api";
import { groupBy } from "../../ui/groupBy";
import { SERIES } from "../../ui/palette";
import type { Recipe } from "../useSetup";

export type Row = Schemas["PopulationRow"];
export type Edits = Recipe["population_edits"];
/** One population as found, or several that were merged. */
export type CellType = { name: string; rows: Row[]; colour: string; kept: boolean; share: number };

const UNEDITED = { name: null, split: false, leave_out: false };
export const LONGEST_NAME = 200;
export const PALE = "#D9DEE3";
const FURTHER = ["#332288", "#999933", "#882255", "#44AA99", "#AA4499", "#DDCC77", "#117733"];
const COLOURS = [...SERIES.slice(0, -1), ...FURTHER, "#8C564B", "#9E9AC8", "#EE8866", "#4D4D4D"];

export function cellTypes(rows: Row[]): CellType[] {
  return [...groupBy(rows, ({ name }) => name)].map(([name, own]) => {
    const kept = own.some((row) => !row.left_out);
    const colour = kept ? COLOURS[rows.indexOf(own[0]) % COLOURS.length] : PALE;
    return { name, rows: own, colour, kept, share: own.reduce((sum, row) => sum + row.share, 0) };
  });
}

export function edited(edits: Edits, keys: string[], change: Partial<Edits[string]>): Edits {
  const changed = keys.map((key) => [key, { ...UNEDITED, ...edits[key], ...change }] as const);
  return Object.fromEntries(
    [...new Map([...Object.entries(edits), ...changed])].filter(
      ([, { name, split, leave_out }]) => name || split || leave_out,
    ),
  );
}

export const keysOf = (...types: CellType[]) =>
  types.flatMap(({ rows }) => rows.map(({ key }) => key));

export function merged(edits: Edits, first: CellType, second: CellType): Edits {
  const name = `${first.name} & ${second.name}`.slice(0, LONGEST_NAME);
  return edited(edits, keysOf(first, second), { name, leave_out: false });
}

/** Its parts' edits go too, as no population would be left to take them. */
export function rejoined(edits: Edits, parent: string, rows: Row[]): Edits {
  const parts = rows.filter((row) => row.ancestors.includes(parent));
  const below = parts.flatMap(({ key, ancestors }) => [
    ...ancestors.slice(ancestors.indexOf(parent) + 1),
    key,
  ]);
  return edited(edited(edits, below, UNEDITED), [parent], { split: false });
}

export const shareText = (share: number) =>
  share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;

/** A type marker that is no longer a node still has populations to tell apart. */
export function roleUnticked(column: Schemas["PanelColumn"], found: Schemas["Populations"] | null) {
  const mixed = found && (found.rows.length > 1 || found.rows[0].groups > 1);
  return mixed && column.marker_class === "type" ? "adjust" : "ignore";
}
