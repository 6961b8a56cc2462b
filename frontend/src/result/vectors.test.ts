/** Holds the page to Python's edge table. tests/page_vectors.py writes the vectors before each run. */
import { describe, expect, test } from "vitest";
import type { Display } from "../api";
import { referenceSentence, selectionSentence } from "./methods";
import { applyThresholds, type Network } from "./pairs";
import { scoreAgainstReference } from "./reference/scoring";
import { sortRows } from "./table/rows";

type Case = {
  asked: Required<Pick<Display, "delta" | "rule" | "threshold" | "false_discovery_rate">>;
  strengths: number[];
  expected_false: number | null;
  average_precision: number;
};

const [vectors] = Object.values(
  import.meta.glob<{ name: string; graph: Network; cases: Case[] }[]>("../../vectors.json", {
    eager: true,
    import: "default",
  }),
);

describe.each(vectors)("$name", ({ graph: network, cases }) => {
  test.each(cases)("at $asked", ({ asked, ...python }) => {
    const { delta, rule, threshold, false_discovery_rate: rate } = asked;
    const shown = applyThresholds(network, { delta, rule, threshold, rate });
    const scoring = scoreAgainstReference(network, shown);
    const named = (pairs: typeof shown.pairs) =>
      pairs
        .map(({ source, target, arrow, known }) =>
          [source, arrow ? ">" : "-", target, known ? "*" : ""].join(""),
        )
        .join(" ");
    const near = (value: number | null) => (value === null ? null : expect.closeTo(value, 12));
    expect({
      order: named(shown.pairs),
      lines: named(sortRows(shown.lines, network.markers, "-sure")),
      strengths: shown.lines.map(({ strength }) => strength),
      expected_false: shown.expectedFalse,
      found: scoring?.found,
      average_precision: scoring?.averagePrecision,
      sentences: [selectionSentence(network, shown), referenceSentence(network, shown)],
    }).toEqual({
      ...python,
      strengths: python.strengths.map((strength) => expect.closeTo(strength, 3)),
      expected_false: near(python.expected_false),
      average_precision: near(python.average_precision),
    });
  });
});
