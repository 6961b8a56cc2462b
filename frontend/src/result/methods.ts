/** The methods text's sentences that follow the sliders, for a report that has no server.
 * The test vectors hold them to those of edgewise/exports/methods.py, letter for letter. */
import { count, roughly, significant } from "../ui/format";
import { hasProbabilities, type Network, type Shown } from "./pairs";
import { scoreAgainstReference } from "./reference/scoring";

const RULE_WORDS: Record<string, string> = {
  and: ", judged by the smaller of their two regression coefficients (AND rule)",
  or: ", judged by the larger of their two regression coefficients (OR rule)",
  symmetric: ", judged by the geometric mean of their two regression coefficients",
};

function eventOf({ measure, rules }: Network, { delta, rule }: Shown): string {
  if (rule === null) return "a link";
  const size = delta ? `larger than ${significant(delta, 6)} in size` : "other than zero";
  const judged = rules.length > 1 ? RULE_WORDS[rule] : "";
  return `${measure === "difference" ? "a change" : "a partial correlation"} ${size}${judged}`;
}

export function selectionSentence(network: Network, shown: Shown): string {
  const { threshold, rate, expectedFalse, lines } = shown;
  const edges = `The network shows ${count(lines.length, "edge")}`;
  let expected = "";
  if (expectedFalse !== null && lines.length) {
    const amount = expectedFalse < 0.05 ? "below 0.1" : roughly(expectedFalse);
    expected = `, and the expected number of false edges is ${amount}`;
  }
  if (shown.own) return `${edges}, as selected by the model${expected}.`;
  if (!hasProbabilities(network)) {
    const scale = network.path ? "penalty" : "score";
    return `${edges}, at a ${scale} of ${significant(threshold, 3)} that the user set afterwards.`;
  }
  const event = eventOf(network, shown);
  const rule =
    rate === null
      ? `drawn if they had a posterior probability above ${significant(threshold, 6)} of ${event}`
      : `selected at a false-discovery rate of ${significant(100 * rate, 6)}% for ${event}`;
  return `Pairs were ${rule}. ${edges}${expected}.`;
}

export function referenceSentence(network: Network, shown: Shown): string {
  const scoring = scoreAgainstReference(network, shown);
  if (!scoring) return "";
  const { known, averagePrecision, chance } = scoring;
  return (
    `Against the reference "${network.reference?.name}" (${count(known, "pair")}), the ranking ` +
    `had an average precision of ${significant(averagePrecision, 3)} (chance ${significant(chance, 2)}). ` +
    (network.reference?.method ?? "")
  ).trim();
}
