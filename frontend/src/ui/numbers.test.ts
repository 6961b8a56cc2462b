import { expect, test } from "vitest";
import { numberFault, readNumber, splitNumbers } from "./numbers";

test("numbers are read as people type them", () => {
  const typed = ["1,000", "12 500", "1,234.5", "0,100", "2,5", "−3", "1e3", " .5 "];
  expect(typed.map(readNumber)).toEqual([1000, 12500, 1234.5, 0.1, 2.5, -3, 1000, 0.5]);
  expect(["", "1,2,3", "0x10", "many"].map(readNumber)).toEqual(Array(4).fill(Number.NaN));
  expect(splitNumbers("100, 1,000 5,000,").map(readNumber)).toEqual([100, 1000, 5000]);
});

test("a number out of bounds, or a doubtful count, is refused in words", () => {
  expect(numberFault("1", { below: 1 })).toBe("Enter less than 1.");
  expect(numberFault("1,000", { whole: true, max: 1000 })).toBe("");
  expect(numberFault("1.000", { whole: true })).toMatch(/whole number/);
});
