import { Card, Disclosure, Field, grouped, Scroll, sentenceCase } from "../ui";
import { ImportButton, TextInput } from "./inputs";
import { Switch } from "./Scales";
import { type Inspection, type Recipe, useSetup, withEntry } from "./useSetup";

const LABELS = ["sample", "condition", "donor", "batch"] as const;
const GROUPS = ["condition", "donor", "batch", "population"] as const;
const ROLES = {
  sample: "Sample",
  condition: "Condition",
  donor: "Donor",
  batch: "Batch",
  design: "Design",
  population: "Population",
  ignore: "Not used",
};

export function Samples() {
  const { recipe, inspection, change } = useSetup();
  const { sheet, samples } = inspection;
  const split = samples.length > sheet.filter(({ kept }) => kept).length;
  return (
    <Card
      title="Samples"
      description="Taken from your sample sheet, the table’s columns or the file names. Click a label to correct it. A comparison holds design columns fixed."
      actions={<ImportButton kind="samples">Import a sample sheet</ImportButton>}
    >
      <Sheet />
      <Roles />
      {split && (
        <Disclosure open summary={`${samples.length} samples within these files`}>
          <Groups />
        </Disclosure>
      )}
      {(samples.length > 1 || recipe.pool) && (
        <Switch
          checked={!recipe.pool}
          onChange={(apart) => change({ pool: !apart })}
          hint="Otherwise differences between samples look like links between markers."
        >
          Centre each sample on its own
        </Switch>
      )}
    </Card>
  );
}

/** What each column of the sample sheet or the table stands for. */
function Roles() {
  const { recipe, inspection, change } = useSetup();
  const inTable = inspection.panel.filter(({ role }) => role !== "ignore" && role in ROLES);
  const columns = [
    ...Object.entries(inspection.sheet_roles).map(([key, role]) => ({ key, name: key, role })),
    ...inTable.filter(({ key }) => !(key in inspection.sheet_roles)),
  ];
  if (!columns.length) return null;
  return (
    <fieldset className="row column-roles">
      <legend className="muted small">What each column stands for</legend>
      {columns.map(({ key, name, role }) => (
        <Field key={key} label={name}>
          <select
            value={recipe.columns[key]?.role ?? role}
            onChange={({ target }) => {
              const choice = { ...recipe.columns[key], role: target.value as keyof typeof ROLES };
              change({ columns: { ...recipe.columns, [key]: choice } });
            }}
          >
            {Object.entries(ROLES).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </Field>
      ))}
    </fieldset>
  );
}

/** Filters and gates follow a label when the last file that had it is given another. */
function relabelled(
  recipe: Recipe,
  { sheet }: Inspection,
  row: Inspection["sheet"][number],
  label: (typeof LABELS)[number],
  text: string,
): Partial<Recipe> {
  const labelOf = (one: typeof row) => recipe.sheet[one.file]?.[label] ?? one[label];
  const old = labelOf(row);
  const edited = { ...recipe.sheet, [row.file]: { ...recipe.sheet[row.file], [label]: text } };
  if (!old || sheet.some((other) => other !== row && labelOf(other) === old)) {
    return { sheet: edited };
  }
  const follow = (name: string) => (name === old ? text : name);
  const wanted = [...new Set(recipe.where[label]?.map(follow))].filter(Boolean);
  const polygons = recipe.polygons.map((gate) =>
    label === "sample" && text && gate.sample === old ? { ...gate, sample: text } : gate,
  );
  const where = withEntry(recipe.where, label, wanted.length ? wanted : undefined);
  return { sheet: edited, where, polygons };
}

function Sheet() {
  const { recipe, inspection, change, query } = useSetup();
  const further = Object.entries(inspection.sheet_roles)
    .filter(([, role]) => !LABELS.some((label) => label === role))
    .map(([header]) => header);
  return (
    <Scroll label="Sample sheet" maxHeight={400}>
      <table className="table editable sample-sheet">
        <thead>
          <tr>
            <th colSpan={2}>File</th>
            {LABELS.map((label) => (
              <th key={label}>{sentenceCase(label)}</th>
            ))}
            {further.map((header) => (
              <th key={header}>{header}</th>
            ))}
            <th className="number">Cells kept</th>
          </tr>
        </thead>
        <tbody>
          {inspection.sheet.map((row) => {
            const { file, left_out } = row;
            const skipped = recipe.skip.includes(file);
            const others = recipe.skip.filter((name) => name !== file);
            const repeatsFile = file.startsWith(`${row.sample}.`);
            const edits = recipe.sheet[file];
            return (
              <tr key={file} className={row.kept ? "" : "muted"}>
                <td className="tick">
                  <input
                    type="checkbox"
                    aria-label={`Use ${file}`}
                    checked={!skipped && (!left_out || query.isPlaceholderData)}
                    disabled={Boolean(left_out) && !skipped}
                    onChange={() => change({ skip: skipped ? others : [...others, file] })}
                  />
                </td>
                <th scope="row">
                  {file}
                  {left_out && <span className="muted small reason">{left_out}</span>}
                </th>
                {LABELS.map((label) => (
                  <td key={label}>
                    <TextInput
                      aria-label={`${sentenceCase(label)} of ${file}`}
                      placeholder={label === "sample" && row.sample ? "As the file" : "–"}
                      size={Math.max(10, row[label]?.length ?? 0)}
                      value={
                        edits?.[label] ??
                        (label === "sample" && repeatsFile ? null : row[label]) ??
                        ""
                      }
                      onCommit={(text) => change(relabelled(recipe, inspection, row, label, text))}
                    />
                  </td>
                ))}
                {further.map((header) => (
                  <td key={header}>{row.columns[header]}</td>
                ))}
                <td className="number">
                  {grouped(row.kept)}
                  {row.kept !== row.rows && <span className="muted"> of {grouped(row.rows)}</span>}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </Scroll>
  );
}

function Groups() {
  const { samples } = useSetup().inspection;
  const labels = GROUPS.filter((label) =>
    samples.some((row) => row[label] && row[label] !== row.name),
  );
  const design = Object.keys(samples[0]?.design ?? {}).filter((column) =>
    samples.some((row) => row.design[column] !== row.condition),
  );
  return (
    <Scroll label="Samples within the files" maxHeight={340}>
      <table className="table">
        <thead>
          <tr>
            <th>Sample</th>
            {[...labels.map(sentenceCase), ...design].map((label) => (
              <th key={label}>{label}</th>
            ))}
            <th className="number">Cells kept</th>
          </tr>
        </thead>
        <tbody>
          {samples.map((row) => (
            <tr key={row.name}>
              <th scope="row">{row.name}</th>
              {labels.map((label) => (
                <td key={label}>{row[label]}</td>
              ))}
              {design.map((column) => (
                <td key={column}>{row.design[column]}</td>
              ))}
              <td className="number">{grouped(row.kept)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroll>
  );
}
