import { useView } from "../../api";
import { type EdgeProps, pairCode, useResult, useShown } from "../../result";

/** A pair as the sliders show it, and the evidence behind it. */
export function usePair({ source, target }: EdgeProps) {
  const { markers, reference } = useResult().network;
  const { lines, pairs } = useShown();
  const [a, b] = [markers.indexOf(source), markers.indexOf(target)].sort((x, y) => x - y);
  const same = (first: number, second: number) => pairCode(first, second) === pairCode(a, b);
  return {
    pair: [...lines, ...pairs].find((pair) => same(pair.source, pair.target)),
    inReference: reference?.arcs.some((arc) => same(arc[0], arc[1])),
    path: reference?.paths.find(({ pair }) => same(pair[0], pair[1]))?.steps,
    evidence: useView("edge", { source: markers[a], target: markers[b] }),
  };
}
