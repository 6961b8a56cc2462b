import { expect, test } from "vitest";
import { moved, type Point, placeOf, rectangle, valueAt } from "./outline";

const box = rectangle([0, 0], [0.5, 0.5]);

test("places and values agree on a curved axis", () => {
  const axis = { column: "CD3", cofactor: 5, span: [-5, 5] as Point };
  expect(placeOf(axis, 0)).toBeCloseTo(0.5);
  expect(valueAt(axis, placeOf(axis, 3))).toBeCloseTo(3);
});

test("a rectangle stays one, whether a corner or a side is dragged", () => {
  expect(moved(box, [2], [0.25, 0.75])).toEqual(rectangle([0, 0], [0.75, 1]));
  expect(moved(box, [2, 3], [0.25, 0.25])).toEqual(rectangle([0, 0], [0.75, 0.5]));
});
