import fc from "fast-check";
import { expect, test } from "vitest";
import { thresholdAtRate } from "./pairs";

test("a rate keeps the most pairs whose expected false share is within it", () => {
  const probabilities = fc.array(fc.integer({ min: 0, max: 32 }).map((value) => value / 32));
  fc.assert(
    fc.property(probabilities, fc.constantFrom(0.01, 0.07, 0.21), (all, rate) => {
      const above = (threshold: number) => all.filter((probability) => probability > threshold);
      const allowed = [0.5, 1, ...above(0.5)]
        .map(above)
        .filter((kept) => kept.reduce((sum, one) => sum + 1 - one, 0) <= rate * kept.length);
      const most = Math.max(...allowed.map((kept) => kept.length));
      expect(above(thresholdAtRate(all, rate))).toHaveLength(most);
    }),
    { seed: 1 },
  );
});
