import type { Schemas } from "../../api";
import { Button, decimal, Scroll, Swatch } from "../../ui";
import { useSetup, withEntry } from "../useSetup";
import { type CellType, roleUnticked } from "./edits";
import { shade } from "./shades";

type Column = Schemas["PanelColumn"];

export function Heatmap({ found, types }: { found: Schemas["Populations"]; types: CellType[] }) {
  const { recipe, inspection, query, change } = useSetup();
  const waiting = query.isPlaceholderData;
  const classed = inspection.panel.filter(({ marker_class }) => marker_class);
  const columns = found.markers.flatMap((name, at) => {
    const column = classed.find((one) => one.name === name);
    return column ? [{ ...column, at, level: levelScale(found, at) }] : [];
  });
  const isType = ({ key, marker_class }: Column) =>
    waiting && recipe.type_markers ? recipe.type_markers.includes(key) : marker_class === "type";
  const isNode = ({ key, role }: Column) =>
    ((waiting && recipe.columns[key]?.role) || role) === "marker";
  const flipClass = (column: Column) => {
    const chosen = columns.filter((one) => isType(one) !== (one.key === column.key));
    change({ type_markers: chosen.map(({ key }) => key) });
  };
  const flipNode = (column: Column) => {
    const role = isNode(column) ? roleUnticked(column, found) : "marker";
    const choice = { ...recipe.columns[column.key], role } as const;
    change({ columns: withEntry(recipe.columns, column.key, choice) });
  };
  const ticks = (label: string, on: (column: Column) => boolean, flip: typeof flipNode) => (
    <tr className="ticks">
      <th scope="row">{label}</th>
      {columns.map((column) => (
        <td key={column.key}>
          <input
            type="checkbox"
            aria-label={`${label}: ${column.name}`}
            checked={on(column)}
            onChange={() => flip(column)}
          />
        </td>
      ))}
    </tr>
  );
  return (
    <>
      <Scroll label="Median levels">
        <table className="heatmap">
          <thead>
            <tr>
              <td />
              {columns.map(({ key, name }) => (
                <th key={key} scope="col">
                  <span title={name}>{name}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {types.flatMap(({ name, colour, rows }) =>
              rows.map(({ key, medians }) => (
                <tr key={key}>
                  <th scope="row" title={name}>
                    <Swatch colour={colour} /> {rows.length > 1 ? key : name}
                  </th>
                  {columns.map(({ at, level, ...column }) => {
                    const text = medians ? decimal(medians[at]) : "too few cells";
                    const background = medians ? shade(level(medians[at])) : undefined;
                    return (
                      <td key={column.key} title={`${column.name}: ${text}`} style={{ background }}>
                        <span className="visually-hidden">{text}</span>
                      </td>
                    );
                  })}
                </tr>
              )),
            )}
            {ticks("Type marker", isType, flipClass)}
            {ticks("Node", isNode, flipNode)}
          </tbody>
        </table>
      </Scroll>
      <div className="row spread">
        <p className="muted small">
          The darker, the higher the median. Type markers tell the populations apart; the others
          measure their state.
        </p>
        {recipe.type_markers && (
          <Button size="small" onClick={() => change({ type_markers: null })}>
            Let Edgewise choose
          </Button>
        )}
      </div>
    </>
  );
}

/** From a marker's lowest median to its highest, but a slight difference stays slight. */
function levelScale({ rows, markers }: Schemas["Populations"], at: number) {
  const of = (marker: number) => rows.flatMap(({ medians }) => (medians ? [medians[marker]] : []));
  const span = (marker: number) => Math.max(...of(marker)) - Math.min(...of(marker));
  const widest = Math.max(...markers.map((_, marker) => span(marker)));
  const [low, range] = [Math.min(...of(at)), Math.max(span(at), widest / 2, 1e-9)];
  return (median: number) => (median - low) / range;
}
