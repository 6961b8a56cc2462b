import { Pentagon } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../api";
import { Button, Card, Checkbox, Disclosure, Field, Scroll, Segmented } from "../ui";
import { groupBy } from "../ui/groupBy";
import { Density } from "./Density";
import { GateOutline, Sketch, type Tool } from "./GateOutline";
import type { Polygon } from "./outline";
import { Switch } from "./Scales";
import { type Recipe, useSetup } from "./useSetup";
import "./gates.css";

type Unwanted = Recipe["keep_events"][number];
type Row = Schemas["GateRow"];

const UNWANTED: Record<Unwanted, string> = {
  saturated: "Saturated events",
  unsteady: "Unsteady flow",
  beads: "Beads",
  debris: "Debris",
  doublets: "Doublets",
  dead: "Dead cells",
};
const TOOLS = [
  { value: "rectangle", label: "Rectangle" },
  { value: "polygon", label: "Polygon" },
] as const;

const isUnwanted = (name: string): name is Unwanted => Object.hasOwn(UNWANTED, name);
const titleOf = (name: string) => (isUnwanted(name) ? UNWANTED[name] : name);

function shareKept(shares: Row["samples"]): string {
  const sum = (of: "kept" | "reaching") => shares.reduce((total, share) => total + share[of], 0);
  return sum("reaching") ? `${((100 * sum("kept")) / sum("reaching")).toFixed(1)}%` : "–";
}

export function Gates() {
  const { recipe, inspection, change } = useSetup();
  const { cleaning } = inspection;
  const [picked, setPicked] = useState<string>();
  const [drawing, setDrawing] = useState(false);
  const samples = [...new Set(cleaning.flatMap((row) => row.samples.map(({ sample }) => sample)))];
  const sample = samples.find((name) => name === picked) ?? samples[0];
  const cleans = recipe.clean ?? recipe.robust !== false;
  const found = cleaning.some(({ name }) => isUnwanted(name));
  return (
    <Card
      title="Live single cells"
      actions={
        <Button icon={Pentagon} aria-expanded={drawing} onClick={() => setDrawing(!drawing)}>
          Draw a gate
        </Button>
      }
    >
      {drawing && <Drawing onDone={() => setDrawing(false)} />}
      <div className="row spread">
        <Switch
          checked={cleans}
          onChange={(clean) => change({ clean })}
          hint={
            found
              ? "Each sample has its own gates. Drag a side or a corner to move one."
              : cleans && !recipe.keep_events.length
                ? "None stand apart here, or the cells were gated already."
                : "They are bright or dim in every marker at once, which links them all."
          }
        >
          Set aside debris, doublets, dead cells and other stray events
        </Switch>
        {samples.length > 1 && (
          <Field label="Sample shown">
            <select value={sample} onChange={({ target }) => setPicked(target.value)}>
              {samples.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </Field>
        )}
      </div>
      {cleaning.length > 0 && (
        <div className="gates">
          {cleaning.map((row) => (
            <Gate key={row.name} {...{ row, sample }} several={samples.length > 1} />
          ))}
        </div>
      )}
      {cleans && recipe.keep_events.length > 0 && (
        <div className="row">
          {recipe.keep_events.map((name) => (
            <Toggle key={name} name={name} />
          ))}
        </div>
      )}
      {samples.length > 1 && (
        <Disclosure summary="Share kept by each gate, by sample">
          <Shares {...{ samples }} />
        </Disclosure>
      )}
    </Card>
  );
}

function Toggle({ name }: { name: Unwanted }) {
  const { recipe, change } = useSetup();
  const others = recipe.keep_events.filter((other) => other !== name);
  return (
    <Checkbox
      checked={!recipe.keep_events.includes(name)}
      onChange={(on) => change({ keep_events: on ? others : [...others, name] })}
    >
      {UNWANTED[name]}
    </Checkbox>
  );
}

function Gate({ row, sample, several }: { row: Row; sample: string; several: boolean }) {
  const { recipe, change } = useSetup();
  const { name } = row;
  const automatic = isUnwanted(name);
  const named = recipe.polygons.filter((polygon) => polygon.name === name);
  const own = named.find((p) => p.sample === sample) ?? named.find((p) => p.sample === null);
  const shares = row.samples.filter((share) => share.sample === sample);
  const put = (polygon: Polygon | undefined, replacing: (Polygon | undefined)[]) => {
    const others = recipe.polygons.filter((other) => !replacing.includes(other));
    const place = own ? recipe.polygons.indexOf(own) : others.length;
    change({ polygons: polygon ? others.toSpliced(place, 0, polygon) : others });
  };
  return (
    <figure className="gate" data-gate={name}>
      <figcaption>
        {automatic ? <Toggle name={name} /> : <span>{name}</span>}
        {shares.length > 0 && <span className="muted number">{shareKept(shares)} kept</span>}
      </figcaption>
      {shares.length ? (
        <Density asked={{ gate: name, sample }}>
          {(frame) => {
            const polygon = own ?? frame.data.polygon;
            const scope = own ? own.sample : several ? sample : null;
            return (
              polygon && (
                <GateOutline
                  {...{ frame, polygon }}
                  onMove={(shape) => put({ ...polygon, ...shape, sample: scope }, [own])}
                />
              )
            );
          }}
        </Density>
      ) : (
        <p className="placeholder small">None in this sample.</p>
      )}
      {name === "saturated" && shares.length > 0 && (
        <p className="muted small">Events at the top of this or another channel’s scale.</p>
      )}
      {own && (
        <div className="row tight">
          <Button size="small" onClick={() => put(undefined, [own])}>
            {automatic ? "Move back" : "Remove"}
          </Button>
          {own.sample !== null && name !== "unsteady" && (
            <Button size="small" onClick={() => put({ ...own, sample: null }, named)}>
              Use for all samples
            </Button>
          )}
          {!automatic && (
            <Button
              size="small"
              onClick={() =>
                put({ ...own, keep: own.keep === "inside" ? "outside" : "inside" }, [own])
              }
            >
              Keep the {own.keep === "inside" ? "outside" : "inside"}
            </Button>
          )}
        </div>
      )}
    </figure>
  );
}

function Shares({ samples }: { samples: string[] }) {
  const { cleaning } = useSetup().inspection;
  const bySample = cleaning.map((row) => groupBy(row.samples, ({ sample }) => sample));
  return (
    <Scroll label="Share kept by each gate" maxHeight={320}>
      <table className="table">
        <thead>
          <tr>
            <th>Sample</th>
            {cleaning.map(({ name }) => (
              <th key={name} className="number">
                {titleOf(name)}
              </th>
            ))}
            <th className="number">All gates</th>
          </tr>
        </thead>
        <tbody>
          {samples.map((sample) => {
            const shares = bySample.map((gate) => gate.get(sample) ?? []);
            const reaching = Math.max(...shares.flat().map((share) => share.reaching));
            const kept = Math.min(...shares.flat().map((share) => share.kept));
            return (
              <tr key={sample}>
                <th scope="row">{sample}</th>
                {cleaning.map(({ name }, at) => (
                  <td key={name} className="number">
                    {shareKept(shares[at])}
                  </td>
                ))}
                <td className="number">{shareKept([{ sample, reaching, kept }])}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </Scroll>
  );
}

function Drawing({ onDone }: { onDone: () => void }) {
  const { recipe, inspection, change } = useSetup();
  const columns = inspection.panel.filter(({ numeric }) => numeric);
  const markers = columns.filter(({ role }) => role === "marker");
  const [axes, setAxes] = useState({ x: markers[0]?.key, y: markers[1]?.key });
  const [tool, setTool] = useState<Tool>("rectangle");
  const numbers = recipe.polygons.map(({ name }) => Number(/^Gate (\d+)$/.exec(name)?.[1] ?? 0));
  const name = `Gate ${Math.max(0, ...numbers) + 1}`;
  return (
    <div className="range-gate drawing">
      <div className="stack tight">
        {(["x", "y"] as const).map((side) => (
          <Field key={side} label={side === "x" ? "Across" : "Up"}>
            <select
              value={axes[side]}
              onChange={({ target }) => setAxes({ ...axes, [side]: target.value })}
            >
              {columns.map((column) => (
                <option key={column.key} value={column.key}>
                  {column.name}
                </option>
              ))}
            </select>
          </Field>
        ))}
        <Segmented label="Shape" value={tool} options={TOOLS} onChange={setTool} />
        <p className="muted small">
          {tool === "rectangle"
            ? "Drag across the cells to keep."
            : "Click round the cells to keep, and end on the first corner."}{" "}
          The gate applies to every sample.
        </p>
      </div>
      <Density asked={axes}>
        {(frame) => (
          <Sketch
            key={`${tool} ${axes.x} ${axes.y}`}
            {...{ frame, tool }}
            onDrawn={(shape) => {
              onDone();
              change({
                polygons: [...recipe.polygons, { ...shape, name, keep: "inside", sample: null }],
              });
            }}
          />
        )}
      </Density>
    </div>
  );
}
