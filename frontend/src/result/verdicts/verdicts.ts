import { type Pair, withoutReverses } from "../pairs";

export type Verdict = "present" | "undecided" | "absent";

/** Present or absent needs a probability of `certainty` one way or the other, and a test. */
export function classify(pairs: Pair[], certainty: number): Record<Verdict, Pair[]> {
  const classes: Record<Verdict, Pair[]> = { present: [], undecided: [], absent: [] };
  for (const pair of withoutReverses(pairs).filter(({ edge }) => edge.tested)) {
    const sure = pair.sure ?? 0;
    const verdict = sure >= certainty ? "present" : sure + certainty <= 1 ? "absent" : "undecided";
    classes[verdict].push(pair);
  }
  return classes;
}
