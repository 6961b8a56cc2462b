import { useMemo } from "react";
import type { ChartPoint } from "../../charts/Chart";
import { select, useResult, useSelection, useShown, withoutReverses } from "../../result";
import { MUTED, shortened, signColour } from "../../ui";
import { label } from "./marks";

/** The pairs as points of a chart that shares the page's thresholds and selection. */
export function usePoints() {
  const { markers } = useResult().network;
  const { pairs } = useShown();
  const selection = useSelection();
  const points = useMemo(
    () =>
      withoutReverses(pairs.filter(({ edge }) => edge.tested)).map((pair) => {
        const ends = [markers[pair.source], markers[pair.target]];
        return {
          ...pair,
          ends,
          name: label(ends.map(shortened).join(" – ")),
          colour: pair.shown ? signColour(pair.strength ?? 0) : MUTED,
          picked: selection.length > 0 && selection.every((name) => ends.includes(name)),
        };
      }),
    [pairs, markers, selection],
  );
  return { points, pick: ({ customdata }: ChartPoint) => select(customdata as string[]) };
}

export type Point = ReturnType<typeof usePoints>["points"][number];
