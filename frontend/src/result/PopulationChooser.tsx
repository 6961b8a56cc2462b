import { useViewState } from "../state/address";
import { count, Segmented, shortened } from "../ui";
import { useResult } from "./context";
import { POPULATION } from "./viewKeys";

const MOST_BUTTONS = 14;

/** The largest populations are a click away, and the rest in a list. */
export function PopulationChooser() {
  const { whole, network } = useResult();
  const [, choose] = useViewState(POPULATION);
  const names = whole.own_networks;
  if (!names.length) return null;
  const compared = whole.kind === "difference";
  const [chosen, rest] = [network.population ?? "", names.slice(MOST_BUTTONS)];
  return (
    <div className="row">
      <span className="muted small">{compared ? "Changes" : "The network"} within</span>
      <Segmented
        label="Population"
        value={chosen}
        onChange={choose}
        options={[
          {
            value: "",
            label: "All populations",
            hint: compared
              ? "Each link in the population where its change is surest"
              : "Links that hold within at least one population. Differences between populations make none",
          },
          ...names
            .slice(0, MOST_BUTTONS)
            .map((name) => ({ value: name, label: shortened(name), hint: name })),
        ]}
      />
      {rest.length > 0 && (
        <select
          aria-label="Smaller populations"
          value={rest.includes(chosen) ? chosen : ""}
          onChange={({ target }) => choose(target.value)}
        >
          <option value="">{count(rest.length, "smaller one")}…</option>
          {rest.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
    </div>
  );
}
