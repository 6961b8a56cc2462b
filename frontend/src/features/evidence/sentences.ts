import type { ViewAnswer } from "../../api";
import type { Pair, Shown } from "../../result";
import { decimal, listing, percent } from "../../ui/format";

type Interval = Pick<Pair["edge"], "lower" | "upper">;

function degreeOfBelief(probability: number): string {
  if (probability >= 0.99) return "are almost certainly directly linked";
  if (probability >= 0.9) return "are very likely directly linked";
  if (probability > 0.5) return "are more likely than not directly linked";
  if (probability > 0.1) return "may be directly linked, but the data do not settle it";
  return "are unlikely to be directly linked";
}

export function verdict(
  both: string,
  pair: (Pick<Pair, "sure" | "strength" | "shown"> & { edge?: Interval }) | undefined,
  delta: number | null,
): string {
  if (!pair) return `${both} are not among this network's strongest links.`;
  const { sure, strength, shown } = pair;
  const linked = sure === null ? shown : sure > 0.5;
  const way = (strength ?? 0) < 0 ? "one falls as the other rises" : "they rise and fall together";
  const sign = linked && strength ? ` With the rest held fixed, ${way}.` : "";
  if (sure === null) {
    const choice = shown ? "are linked" : "are not linked";
    return `${both} ${choice} at this threshold; this model does not say how sure that is.${sign}`;
  }
  const link = delta ? `a link stronger than ${decimal(delta)}` : "a link";
  // An interval clear of zero is no evidence that the two are unlinked.
  const weak = sure <= 0.1 && (pair.edge?.lower ?? 0) * (pair.edge?.upper ?? 0) > 0;
  const belief = weak ? "seem to have only a weak direct link" : degreeOfBelief(sure);
  return `${both} ${belief}: the probability of ${link} is ${percent(sure)}.${sign}`;
}

/** Which control keeps a pair off the graph, where its figures would have a reader look for it. */
export function whyNotDrawn(
  { shown, sure, strength, edge }: Pick<Pair, "shown" | "sure" | "strength"> & { edge: Interval },
  { delta, threshold, rate, own }: Pick<Shown, "delta" | "threshold" | "rate" | "own">,
): string {
  if (shown || sure === null) return "";
  const nonZero = (edge.lower ?? 0) * (edge.upper ?? 0) > 0;
  if (sure <= 0.5 && nonZero && Math.abs(strength ?? 0) <= delta)
    return `It is not drawn because the Strength slider asks for more than ${decimal(delta)}.`;
  if (sure <= 0.1) return "";
  if (rate !== null)
    return `It is not drawn because the false-discovery rate is held to ${percent(rate)}.`;
  if (own && sure > threshold) return "It is not drawn because the model did not select it.";
  return `It is not drawn because the How sure slider asks for more than ${Math.round(100 * threshold)}%.`;
}

export function explanation(evidence: ViewAnswer<"edge">, delta: number): string | null {
  const { marginal, partial, explainers } = evidence;
  const [overall, direct] = [Math.abs(marginal), Math.abs(partial)];
  if (direct > delta && (direct > 2 * overall || marginal * partial < 0)) {
    return "The link shows only once the others are held fixed. They may mask it, or both may act on a third marker.";
  }
  const remaining = explainers.at(-1)?.remaining;
  if (remaining === undefined || overall <= delta || Math.abs(remaining) > 0.8 * overall)
    return null;
  const who = listing(explainers.map(({ marker }) => marker));
  const share = Math.abs(remaining) < overall / 2 ? "most" : "part";
  return `Holding ${who} fixed explains away ${share} of their correlation: it falls from ${decimal(marginal)} to ${decimal(remaining)}.`;
}

export const heldFixed = (markers: string[] | null) =>
  markers === null ? "the other markers" : listing(markers) || "no neighbours";
