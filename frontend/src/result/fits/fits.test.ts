import { expect, test } from "vitest";
import { applyThresholds, type Edge } from "../pairs";
import { networkOf, UNTOUCHED } from "../testNetworks";
import { disagreements } from "./disagreements";
import { withDistinctTitles } from "./names";

function fit(markers: string, edges: Partial<Edge>[]) {
  const selected = edges.map((edge) => ({ ...edge, shown: true }));
  const network = networkOf(selected, { markers: [...markers] });
  return { network, shown: applyThresholds(network, UNTOUCHED) };
}

test("fits are compared by name; a sign can differ, and a missing marker is no opinion", () => {
  const { agreed, contested } = disagreements([
    fit("abcd", [
      { source: 0, target: 1 },
      { source: 1, target: 2 },
      { source: 2, target: 3 },
    ]),
    fit("cba", [
      { source: 1, target: 2 },
      { source: 0, target: 1, strength: -0.3 },
      { source: 0, target: 2 },
    ]),
  ]);
  expect(agreed).toBe(1);
  expect(contested.map(({ source, target }) => [source, target].sort())).toEqual([
    [1, 2],
    [0, 2],
  ]);
});

test("fits of one model are named by what differs", () => {
  const named = (options: Record<string, unknown>[]) =>
    withDistinctTitles(
      options.map((one) => ({ id: "", model: "", title: "Sparse", options: one })),
    ).map(({ title }) => title);
  expect(named([{}, { seed: 2 }])).toEqual(["Sparse", "Sparse (seed 2)"]);
  expect(named([{ where: { condition: ["pma"] } }, { where: {} }])).toEqual([
    "Sparse (pma)",
    "Sparse",
  ]);
  expect(named([{}, {}])).toEqual(["Sparse", "Sparse (version 2)"]);
  expect(named([{ ignore: [] }, { ignore: ["CD3"] }, { ignore: ["CD4"], robust: false }])).toEqual([
    "Sparse",
    "Sparse (without CD3)",
    "Sparse (without CD4)",
  ]);
  expect(named([{ sheet: {} }, { sheet: { "anna.fcs": {} } }])[1]).toBe("Sparse (edited samples)");
});
