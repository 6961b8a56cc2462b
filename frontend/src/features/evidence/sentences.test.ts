import { expect, test } from "vitest";
import { verdict, whyNotDrawn } from "./sentences";

test("a doubtful pair is never worded as a link", () => {
  const say = (sure: number) => verdict("a and b", { sure, strength: -0.3, shown: true }, 0.1);
  expect(say(0.999)).toMatch(/almost certainly.*>99%.*one falls/);
  expect(say(0.4)).toMatch(/do not settle it.* 40%\.$/);
  expect(say(0.01)).toMatch(/unlikely/);
});

test("a model without probabilities says so", () => {
  const pair = { sure: null, strength: 0.3, shown: true };
  expect(verdict("a and b", pair, null)).toMatch(/does not say how sure/);
});

test("a link that is sure but weaker than δ is not called unlikely", () => {
  const pair = { sure: 0, strength: 0.06, shown: false, edge: { lower: 0.05, upper: 0.07 } };
  expect(verdict("a and b", pair, 0.1)).toMatch(/only a weak direct link/);
});

test("a hidden pair names the control that hides it", () => {
  const at = { delta: 0.1, threshold: 0.9, rate: null, own: false };
  const pair = { sure: 0.8, strength: 0.12, shown: false, edge: { lower: 0.08, upper: 0.16 } };
  expect(whyNotDrawn(pair, at)).toMatch(/How sure.*90%/);
  expect(whyNotDrawn(pair, { ...at, rate: 0.01 })).toMatch(/false-discovery rate.*1%/);
  expect(whyNotDrawn({ ...pair, sure: 0 }, { ...at, delta: 0.3 })).toMatch(/Strength.*0\.30/);
  expect(whyNotDrawn({ ...pair, shown: true }, at)).toBe("");
});
