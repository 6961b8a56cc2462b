import type { Schemas } from "../../api";
import { count, grouped, listing, Scroll, Swatch } from "../../ui";
import { TextInput } from "../inputs";
import { useSetup } from "../useSetup";
import {
  type CellType,
  type Edits,
  edited,
  keysOf,
  LONGEST_NAME,
  merged,
  rejoined,
  shareText,
} from "./edits";

type Props = {
  found: Schemas["Populations"];
  types: CellType[];
  onPoint: (name?: string) => void;
};

export function PopulationList({ found, types, onPoint }: Props) {
  const { recipe, query, change } = useSetup();
  const waiting = query.isPlaceholderData;
  const edits = recipe.population_edits;
  const save = (population_edits: Edits) => change({ population_edits });
  const isKept = (type: CellType) => keysOf(type).some((key) => !edits[key]?.leave_out);
  const cells = ({ rows }: { rows: { cells: number }[] }) =>
    rows.reduce((sum, row) => sum + row.cells, 0);

  function actions(type: CellType): [label: string, edits: Edits][] {
    const [{ ancestors }, ...others] = type.rows;
    const parent = ancestors.at(-1);
    const offered: [string, Edits][] = [];
    if (others.length)
      offered.push(["Undo the merge", edited(edits, keysOf(type), { name: null })]);
    else if (isKept(type))
      offered.push(["Split further", edited(edits, keysOf(type), { split: true })]);
    if (parent) offered.push([`Undo the split of ${parent}`, rejoined(edits, parent, found.rows)]);
    for (const other of types.filter((other) => other !== type && other.kept && type.kept))
      offered.push([`Merge with ${other.name}`, merged(edits, type, other)]);
    return offered;
  }

  function about({ rows }: CellType): string {
    const [{ key, name, markers, groups }] = rows;
    if (rows.length > 1) return `Merged from ${listing(rows.map((row) => row.key))}`;
    const finer = groups > 1 && count(groups, "finer group");
    const whole = !waiting && edits[key]?.split && "too few cells to split";
    return [markers !== name && markers, finer, whole].filter(Boolean).join(" · ");
  }

  return (
    <div className="stack tight">
      <Scroll label="Populations" maxHeight={400}>
        <table className="table editable populations" onPointerLeave={() => onPoint()}>
          <thead>
            <tr>
              <th colSpan={3}>Population</th>
              <th className="number">Share</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {types.map((type) => {
              const { name, colour, share } = type;
              const [keys, offered, kept] = [keysOf(type), actions(type), isKept(type)];
              return (
                <tr
                  key={keys[0]}
                  className={kept ? "" : "muted"}
                  onPointerEnter={() => onPoint(name)}
                >
                  <td className="tick">
                    <input
                      type="checkbox"
                      aria-label={`Keep ${name}`}
                      checked={kept}
                      disabled={kept && types.filter(isKept).length === 1}
                      onChange={() => save(edited(edits, keys, { leave_out: kept }))}
                    />
                  </td>
                  <td className="tick">
                    <Swatch colour={colour} />
                  </td>
                  <td>
                    <TextInput
                      aria-label={`Name of ${name}`}
                      title={name}
                      maxLength={LONGEST_NAME}
                      value={edits[keys[0]]?.name ?? name}
                      onCommit={(text) => save(edited(edits, keys, { name: text || null }))}
                    />
                    <span className="muted small reason">{about(type)}</span>
                  </td>
                  <td className="number" title={`About ${grouped(cells(type))} cells`}>
                    {shareText(share)}
                  </td>
                  <td className="actions">
                    <select
                      aria-label={`Split or merge ${name}`}
                      value=""
                      disabled={waiting || !offered.length}
                      onChange={({ target }) => save(offered[Number(target.value)][1])}
                    >
                      <option value="" hidden>
                        Split or merge
                      </option>
                      {offered.map(([label], at) => (
                        <option key={label} value={at}>
                          {label}
                        </option>
                      ))}
                    </select>
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </Scroll>
      {found.unassigned > 0 && (
        <p className="muted small">
          {shareText(found.unassigned / (found.unassigned + cells(found)))} of the events fit no
          population, and are left out.
        </p>
      )}
    </div>
  );
}
