/** The five kinds of change, and how each is drawn and worded. */
import type { Pair } from "../../result";
import { INK, SERIES } from "../../ui/palette";

const [BLUE, ORANGE, GREEN, PINK] = SERIES;

// What fades is dashed, so that colour is never the only cue.
export const KINDS = {
  gained: { colour: GREEN, dashed: false, verb: "appears" },
  stronger: { colour: BLUE, dashed: false, verb: "is stronger" },
  weaker: { colour: ORANGE, dashed: true, verb: "is weaker" },
  lost: { colour: INK, dashed: true, verb: "is lost" },
  flipped: { colour: PINK, dashed: false, verb: "changes sign" },
};

type Kind = keyof typeof KINDS;

export function changeOf({ edge: { extras } }: Pair) {
  return {
    kind: extras.change as Kind,
    population: extras.population as string,
    before: extras.strength_a as number,
    after: extras.strength_b as number,
  };
}
