import { Chart } from "../../charts/Chart";
import { select } from "../../result";
import { Card, count, listing } from "../../ui";
import { type Compared, useCompared } from "./useCompared";

/** What changed apart from the links. */
export function Shifts({ compared }: { compared: Compared }) {
  const { levels, frequencies } = useCompared();
  const { levels_figure, frequencies_figure, across_groups } = compared;
  const moved = (sign: number, verb: string) => {
    const names = frequencies.filter(({ selected, shift }) => selected && sign * shift > 0);
    return names.length ? `${listing(names.map(({ population }) => population))} ${verb}. ` : "";
  };
  const shares = across_groups
    ? moved(1, "moved further up") + moved(-1, "moved further down")
    : moved(1, "grew") + moved(-1, "shrank");
  const shifted = levels.filter(({ selected }) => selected).length;
  return (
    <>
      <Card
        title="Levels: which markers rose or fell"
        description={`${count(shifted, "clear shift")}, in standard deviations of cells. A marker can move while its links stay the same, so this is not rewiring.`}
      >
        <Chart
          figure={levels_figure}
          onPoint={({ customdata }) => customdata && select((customdata as string[]).slice(1))}
        />
      </Card>
      {frequencies_figure && (
        <Card
          title="Frequencies: which populations grew or shrank"
          description={`${shares || "No share clearly changed. "}These are shares of the cells, so when one grows the others shrink.`}
        >
          <Chart figure={frequencies_figure} />
        </Card>
      )}
    </>
  );
}
