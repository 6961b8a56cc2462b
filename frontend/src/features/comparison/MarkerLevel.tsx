import { type MarkerProps, useResult } from "../../result";
import { decimal } from "../../ui";
import { useCompared } from "./useCompared";

export default function MarkerLevel({ marker }: MarkerProps) {
  const { population } = useResult().network;
  const { compared, levels } = useCompared();
  const rows = levels.filter(
    (own) => own.marker === marker && own.population === (population ?? own.population),
  );
  if (!compared || !rows.length) return null;
  return (
    <div className="stack tight">
      <p>
        Apart from any rewiring, the level of {marker} shifts {compared.name} by this many standard
        deviations:
      </p>
      <ul className="notes">
        {rows.map(({ population, shift, lower, upper, selected }) => (
          <li key={population} className={selected ? undefined : "muted"}>
            {population}: {decimal(shift)} (90% interval {decimal(lower)} to {decimal(upper)})
          </li>
        ))}
      </ul>
    </div>
  );
}
