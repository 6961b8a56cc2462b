import {
  type EdgeProps,
  POPULATION,
  pairCode,
  usePopulations,
  useResult,
  whereItHolds,
} from "../../result";
import { setView } from "../../state/address";
import { decimal, Loading, percent, Scroll, shortened, signColour } from "../../ui";
import "./populations.css";

export default function InEachPopulation({ source, target }: EdgeProps) {
  const { network } = useResult();
  const { each, holding } = usePopulations();
  if (!each.length) return <Loading />;
  const code = pairCode(network.markers.indexOf(source), network.markers.indexOf(target));
  const rows = each.map(({ name, shown }) => ({
    name,
    pair: [...shown.lines, ...shown.pairs].find((one) => pairCode(one.source, one.target) === code),
  }));
  const ends = rows.flatMap(({ pair }) => [pair?.edge.lower, pair?.edge.upper, pair?.strength]);
  const limit = Math.max(0.3, ...ends.map((end) => Math.abs(end ?? 0)));
  const across = (value: number) => `${50 + (46 * value) / limit}%`;
  const holds = holding.get(code);
  return (
    <div className="stack tight">
      <h3>In each population</h3>
      <p className="muted small">
        {holds
          ? `It holds ${whereItHolds(holds, each.length)}${holds.opposed ? ", with opposite signs" : ""}.`
          : "No population shows it on its own."}
      </p>
      <Scroll label="Strength in each population" maxHeight={330}>
        <table className="table in-each">
          <thead>
            <tr>
              <th scope="col">Population</th>
              <th scope="col" className="number">
                {rows[0].pair?.sure === null ? "Drawn" : "How sure"}
              </th>
              <th scope="col" className="number">
                Strength
              </th>
              <th scope="col">
                <span className="visually-hidden">90% interval</span>
              </th>
            </tr>
          </thead>
          <tbody>
            {rows.map(({ name, pair }) => {
              const { sure = null, shown = false } = pair ?? {};
              const strength = pair?.strength ?? 0;
              const [lower, upper] = [pair?.edge.lower ?? strength, pair?.edge.upper ?? strength];
              return (
                <tr key={name} className={shown ? undefined : "muted"}>
                  <th scope="row">
                    <button
                      type="button"
                      title={`Show the network of ${name}`}
                      aria-pressed={name === network.population}
                      onClick={() => setView(POPULATION, name)}
                    >
                      {shortened(name)}
                    </button>
                  </th>
                  <td className="number">
                    {sure === null ? (shown ? "Yes" : "No") : percent(sure)}
                  </td>
                  <td className="number">{decimal(strength)}</td>
                  <td>
                    <svg role="img" color={signColour(strength)} opacity={shown ? 1 : 0.45}>
                      <title>{`${decimal(lower)} to ${decimal(upper)}`}</title>
                      <line x1="50%" x2="50%" y1="0" y2="100%" className="zero" />
                      <line x1={across(lower)} x2={across(upper)} y1="50%" y2="50%" />
                      <circle cx={across(strength)} cy="50%" r="3.5" />
                    </svg>
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </Scroll>
    </div>
  );
}
