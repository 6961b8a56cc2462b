import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { type Display, useSource, useView } from "../../api";
import { useViewState } from "../../state/address";
import { Button, Checkbox, Dialog, ErrorNotice, Field, Loading } from "../../ui";
import { ColourChoice } from "../colouring";
import { useResult } from "../context";
import { hasGroups } from "../pairs";
import { COLOUR_BY, GROUP_STRENGTH, GROUP_SURE, NAMED } from "../viewKeys";
import { useDisplay, useExport, useSave } from "./saving";
import "./figure.css";

type Panels = Display["panels"];

const WIDTHS = {
  "": "As the network needs",
  single: "One column, 89 mm",
  medium: "1½ columns, 120 mm",
  double: "Two columns, 183 mm",
};

/** For a view of small multiples. An offline report has no server to draw them. */
export function FigureButton({ panels }: { panels: Panels }) {
  const [open, setOpen] = useState(false);
  if (useSource().access === "report") return null;
  return (
    <>
      <Button size="small" icon={Download} onClick={() => setOpen(true)}>
        Save as a figure
      </Button>
      {open && (
        <Dialog title="Save as a figure" width={860} onClose={() => setOpen(false)}>
          <FigureExport first={panels} />
        </Dialog>
      )}
    </>
  );
}

/** The figure that the server draws for print, with its choices beside a preview. */
export function FigureExport({ first = null }: { first?: Panels }) {
  const { whole } = useResult();
  const [panels, setPanels] = useState<Panels>(first);
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const [width, setWidth] = useState<keyof typeof WIDTHS>("");
  const [caption, setCaption] = useState(true);
  const [colourBy] = useViewState(COLOUR_BY);
  const [named, setNamed] = useViewState(NAMED);
  const owner = useSource().access === "owner";
  const byCondition = panels === "conditions";
  const groups = useView("groups", undefined, { enabled: byCondition }).data?.groups ?? [];
  const names = byCondition ? groups.map(({ name }) => name) : panels ? whole.own_networks : [];
  const kept = names.filter((name) => !leftOut.includes(name));
  const changes: Display = {
    panels,
    panel_names: kept.length < names.length ? kept : [],
    condition_delta: useViewState(GROUP_STRENGTH)[0],
    condition_threshold: useViewState(GROUP_SURE)[0],
    width: width || null,
    caption,
    ...(byCondition && colourBy === "change" && { colour_by: colourBy }),
  };
  const save = useSave(changes, panels ?? undefined);
  return (
    <section className="figure-export" aria-label="Figure">
      <div className="stack tight">
        <div>
          <h3>Figure</h3>
          <p className="muted small">With editable text, or at 600 dpi</p>
        </div>
        {(whole.own_networks.length > 0 || hasGroups(whole)) && (
          <Field label="Panels">
            <select
              value={panels ?? ""}
              onChange={({ target }) => setPanels((target.value || null) as Panels)}
            >
              <option value="">The network on screen</option>
              {whole.own_networks.length > 0 && (
                <option value="populations">One for each population</option>
              )}
              {hasGroups(whole) && <option value="conditions">One for each condition</option>}
            </select>
          </Field>
        )}
        {names.length > 2 && (
          <div className="figure-panels">
            {names.map((name) => (
              <Checkbox
                key={name}
                checked={kept.includes(name)}
                disabled={kept.length === 1 && kept[0] === name}
                onChange={(on) =>
                  setLeftOut(on ? leftOut.filter((one) => one !== name) : [...leftOut, name])
                }
              >
                {name}
              </Checkbox>
            ))}
          </div>
        )}
        <Field label="Width">
          <select value={width} onChange={({ target }) => setWidth(target.value as typeof width)}>
            {Object.entries(WIDTHS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </Field>
        {!whole.wide && (
          <Field label="Colours">
            <ColourChoice changes={byCondition} />
          </Field>
        )}
        <Checkbox checked={caption} onChange={setCaption}>
          Caption
        </Checkbox>
        {owner && (byCondition || ["graph-posterior", "difference"].includes(whole.kind)) && (
          <Checkbox checked={named} onChange={setNamed}>
            Show names taken from files
          </Checkbox>
        )}
        <div className="row tight">
          {["svg", "pdf", "png"].map((format) => (
            <Button
              key={format}
              aria-label={`Figure: ${format.toUpperCase()}`}
              busy={save.isPending && save.variables === format}
              onClick={() => save.mutate(format)}
            >
              {format.toUpperCase()}
            </Button>
          ))}
        </div>
        <ErrorNotice error={save.error} />
      </div>
      <Preview changes={changes} />
    </section>
  );
}

function Preview({ changes }: { changes: Display }) {
  const fetchFile = useExport();
  const { data, error, isFetching } = useQuery({
    queryKey: ["figure", useResult().fitId, useDisplay(), changes],
    queryFn: async () => (await fetchFile("svg", changes)).text(),
    placeholderData: (previous) => previous,
    gcTime: 0,
  });
  return (
    <div className="figure-preview" aria-busy={isFetching}>
      <ErrorNotice error={error} />
      {data && <img alt="The figure" src={`data:image/svg+xml,${encodeURIComponent(data)}`} />}
      {!data && !error && <Loading label="Drawing the figure" />}
    </div>
  );
}
