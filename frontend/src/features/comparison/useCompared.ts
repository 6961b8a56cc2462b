import { useView, type ViewAnswer } from "../../api";
import { COMPARISON, type Pair, useResult } from "../../result";
import { useViewState } from "../../state/address";

export type Compared = ViewAnswer<"comparison">["comparisons"][number];

/** The run's comparisons, and the one that the reader chose. They are alike for every population. */
export function useCompared() {
  const query = useView("comparison", undefined, { fitId: useResult().fitId });
  const [name, choose] = useViewState(COMPARISON);
  const all = query.data?.comparisons ?? [];
  const index = Math.max(
    0,
    all.findIndex((one) => one.name === name),
  );
  const [levels, frequencies] = [query.data?.shifts, query.data?.frequencies].map(
    (rows) => rows?.filter(({ comparison }) => comparison === index) ?? [],
  );
  return { query, all, index, compared: all.at(index), levels, frequencies, choose };
}

export function belongsTo({ edge: { extras } }: Pair, compared: Compared): boolean {
  return (extras.comparison ?? compared.name) === compared.name;
}
