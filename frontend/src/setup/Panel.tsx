import { useEffect, useEffectEvent, useState } from "react";
import type { Schemas } from "../api";
import { Button, Card, count, Field, Scroll, Slider } from "../ui";
import { roleUnticked } from "./cellTypes/edits";
import { Histogram } from "./Histogram";
import { COFACTOR_RANGE, ImportButton, NumberInput, rounded, TextInput } from "./inputs";
import { SCALE_NAMES } from "./Scales";
import { type Recipe, useSetup } from "./useSetup";

type Column = Schemas["PanelColumn"];
type Choice = Recipe["columns"][string];

const ROLES: Record<Column["role"], string> = {
  marker: "Node",
  adjust: "Adjust for",
  ignore: "Ignore",
  sample: "Sample",
  condition: "Condition",
  donor: "Donor",
  batch: "Batch",
  design: "Design",
  population: "Population",
  indicator: "Treatment (0/1)",
};
const NEED_NUMBERS = ["marker", "adjust", "indicator"];

function useChoices() {
  const { recipe, inspection, change, query } = useSetup();
  const edit = (columns: Column[], choice: (column: Column) => Partial<Choice>) => {
    const changed = columns.map((one) => [one.key, { ...recipe.columns[one.key], ...choice(one) }]);
    change({ columns: { ...recipe.columns, ...Object.fromEntries(changed) } });
  };
  return {
    /** The column as the user has just set it, before the server has answered. */
    shown(column: Column): Column {
      const choice = query.isPlaceholderData ? recipe.columns[column.key] : undefined;
      const { role, name, cofactor } = column;
      return {
        ...column,
        role: choice?.role ?? role,
        name: choice?.name ?? name,
        cofactor: choice?.cofactor ?? cofactor,
      };
    },
    choose: (columns: Column[], choice: Partial<Choice>) => edit(columns, () => choice),
    untick: (columns: Column[]) =>
      edit(columns, (column) => ({ role: roleUnticked(column, inspection.populations) })),
  };
}

export function Panel() {
  const { panel } = useSetup().inspection;
  const { shown, choose, untick } = useChoices();
  const [picked, setPicked] = useState<string>();
  // Nodes come first, but a row stays where it is when its use changes.
  const [first] = useState(
    ["marker", "adjust"].flatMap((role) =>
      panel.filter((one) => one.role === role).map(({ key }) => key),
    ),
  );
  const place = ({ key }: Column) => (first.includes(key) ? first.indexOf(key) : first.length);
  const columns = panel.map(shown).sort((a, b) => place(a) - place(b));
  const nodes = columns.filter(({ role }) => role === "marker");
  const current =
    columns.find(({ key }) => key === picked) ?? nodes[0] ?? columns.find((one) => one.numeric);
  const hasChannels = columns.some(({ channel }) => channel);
  return (
    <Card
      title="Markers"
      description={`${count(nodes.length, "node")} among ${count(columns.length, "column")}. A column that is adjusted for is not drawn, but cannot cause a link.`}
      actions={
        <>
          <Button variant="quiet" disabled={!nodes.length} onClick={() => untick(nodes)}>
            Untick all
          </Button>
          <ImportButton kind="panel">Import a panel</ImportButton>
        </>
      }
    >
      <div className="panel-editor">
        <Scroll label="Panel" maxHeight={430}>
          <table className="table editable">
            <thead>
              <tr>
                <th colSpan={2}>Marker</th>
                {hasChannels && <th>Channel</th>}
                <th>Use</th>
              </tr>
            </thead>
            <tbody>
              {columns.map((column) => {
                const { key, name, channel, role, reason, numeric } = column;
                const pick = () => numeric && setPicked(key);
                return (
                  <tr
                    key={key}
                    className={`${column === current ? "selected" : ""} ${role === "ignore" ? "muted" : ""}`}
                    onFocus={pick}
                    onClick={pick}
                  >
                    <td className="tick">
                      <input
                        type="checkbox"
                        aria-label={`${name} is a node`}
                        disabled={!numeric}
                        checked={role === "marker"}
                        onChange={({ target }) =>
                          target.checked ? choose([column], { role: "marker" }) : untick([column])
                        }
                      />
                    </td>
                    <td>
                      <TextInput
                        aria-label={`Name of ${key}`}
                        title={name}
                        value={name}
                        onCommit={(text) => choose([column], { name: text || null })}
                      />
                    </td>
                    {hasChannels && <td className="muted small channel">{channel}</td>}
                    <td>
                      <select
                        aria-label={`Use of ${name}`}
                        value={role}
                        onChange={({ target }) =>
                          choose([column], { role: target.value as Column["role"] })
                        }
                      >
                        {Object.entries(ROLES)
                          .filter(([value]) => numeric || !NEED_NUMBERS.includes(value))
                          .map(([value, label]) => (
                            <option key={value} value={value}>
                              {label}
                            </option>
                          ))}
                      </select>
                      {reason && <span className="muted small reason">{reason}</span>}
                    </td>
                  </tr>
                );
              })}
            </tbody>
          </table>
        </Scroll>
        {current && <Distribution column={current} />}
      </div>
    </Card>
  );
}

function Distribution({ column }: { column: Column }) {
  const { choose } = useChoices();
  const { key, name, scale, cofactor } = column;
  return (
    <div className="stack tight distribution">
      <h3>
        {name} {scale && <span className="muted small">{SCALE_NAMES[scale]}</span>}
      </h3>
      <Histogram column={key} name={name} />
      {scale === "asinh" && cofactor !== null && (
        <Cofactor
          key={key}
          value={cofactor}
          onCommit={(value) => choose([column], { cofactor: value })}
        />
      )}
    </div>
  );
}

function Cofactor({
  value,
  onCommit,
}: {
  value: number;
  onCommit: (value: number | null) => void;
}) {
  const [held, setHeld] = useState<number>();
  const { query } = useSetup();
  // While the slider moves, ask for the next histogram as soon as the last has arrived.
  const idle = !query.isFetching;
  const commit = useEffectEvent(onCommit);
  useEffect(() => {
    if (held === undefined || !idle) return;
    commit(held);
    setHeld(undefined);
  }, [held, idle]);
  const shown = held ?? value;
  return (
    <>
      <Slider
        label="Width of the linear part"
        value={Math.log10(shown)}
        shown={String(shown)}
        min={-1}
        max={5}
        step={0.05}
        onChange={(power) => setHeld(rounded(10 ** power, 2))}
      />
      <Field
        label="Cofactor"
        hint="Raise it if the cells around zero split into two peaks. Empty it to let Edgewise choose."
      >
        <NumberInput {...COFACTOR_RANGE} value={shown} onCommit={onCommit} />
      </Field>
    </>
  );
}
