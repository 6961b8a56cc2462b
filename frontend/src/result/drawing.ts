/** How a fit's pairs look and are described, wherever they are drawn. */
import { type GraphLine, type LegendKey, UNDERLAY } from "../graph";
import {
  count,
  decimal,
  INK,
  MUTED,
  NEGATIVE,
  POSITIVE,
  percent,
  roughly,
  signColour,
  significant,
} from "../ui";
import { hasProbabilities, type Network, type Pair, type Shown } from "./pairs";

const IN_DOUBT = { label: "In doubt", colour: INK, dotted: true };

export function lineOf({ source, target, sure, strength, arrow, edge }: Pair): GraphLine {
  const doubt = edge.doubt ? [`in doubt: ${edge.doubt}`] : [];
  const size = strength === null ? [] : [`strength ${decimal(strength)}`];
  return {
    source,
    target,
    arrow,
    dotted: Boolean(edge.doubt),
    colour: strength === null ? MUTED : signColour(strength),
    strength: strength ?? undefined,
    sure,
    hint: [...(sure === null ? [] : [`${percent(sure)} sure`]), ...size, ...doubt].join(", "),
  };
}

/** What widths and opacities mean. */
export function scaleKeys(network: Network): LegendKey[] {
  const size = network.measure === "difference" ? "Change" : "Strength";
  const widths = [
    { label: `${size} 0.1`, colour: INK, strength: 0.1 },
    { label: "0.5", colour: INK, strength: 0.5 },
  ];
  const opacities = [
    { label: "50% sure", colour: INK, sure: 0.5 },
    { label: "99%", colour: INK, sure: 0.99 },
  ];
  return hasProbabilities(network) ? [...widths, ...opacities] : widths;
}

export function legendOf(network: Network, underlaid: boolean): LegendKey[] {
  return [
    { label: "Positive", colour: POSITIVE },
    { label: "Negative", colour: NEGATIVE },
    ...scaleKeys(network),
    ...(network.edges.some(({ doubt }) => doubt) ? [IN_DOUBT] : []),
    ...(underlaid ? [{ label: "Reference", colour: UNDERLAY, shape: "underlay" } as const] : []),
  ];
}

export function tally({ lines, expectedFalse }: Shown): [shown: string, mistaken: string] {
  const shown = `${count(lines.length, "edge")} shown`;
  if (expectedFalse === null || !lines.length) return [shown, ""];
  const amount = roughly(expectedFalse);
  return [shown, `${expectedFalse < 0.05 ? "under 0.1" : `about ${amount}`} expected to be false`];
}

export const threeDigits = (value: number) => significant(value, 3);
export const wholePercent = (share: number) => `${Number((100 * share).toFixed(1))}%`;

/** What a probability is the probability of. */
export function eventOf(network: Network, { delta, rule }: Shown): string {
  if (rule === null) return "a link";
  const size = network.measure === "difference" ? "a change" : "a partial correlation";
  return `${size} beyond ±${delta}${network.rules.length > 1 ? ` (${ruleName(rule)} rule)` : ""}`;
}

export function unsettledWarning(network: Network): string {
  return network.convergence.settled ? "" : " This fit has not converged.";
}

/** What is drawn, and by what rule, so that an exported figure explains itself. */
export function captionOf(network: Network, shown: Shown): string {
  const scope = network.population ?? (network.own_networks.length ? "populations" : "");
  return `${scope && `Within ${scope}. `}${ruleOf(network, shown)}.${unsettledWarning(network)}`;
}

export function ruleOf(network: Network, shown: Shown): string {
  const { threshold, rate } = shown;
  const event = eventOf(network, shown);
  let text = `Edges at a ${network.path ? "penalty" : "score"} of ${threeDigits(threshold)}`;
  if (rate !== null) text = `False-discovery rate ${wholePercent(rate)} for ${event}`;
  else if (hasProbabilities(network))
    text = `Probability above ${wholePercent(threshold)} of ${event}`;
  return text;
}

export function ruleName(rule: string): string {
  return /^(and|or)$/i.test(rule) ? rule.toUpperCase() : rule;
}
