import { useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { type Display, useSource } from "../../api";
import { Button, CopyButton, Dialog, ErrorNotice, Loaded } from "../../ui";
import { useResult } from "../context";
import type { Network } from "../pairs";
import { FigureExport } from "./FigureExport";
import { useDisplay, useExport, useSave } from "./saving";

type Offer = {
  title: string;
  use: string;
  formats: Record<string, string>;
  /** The page draws it: for a report, which has no server, and for what only a canvas shows. */
  offline?: boolean;
  /** How it differs from what is on screen. */
  changes?: Display;
  appliesTo?: (whole: Network) => boolean;
};

const OFFERS: Offer[] = [
  {
    title: "As on screen",
    use: "The Network view’s own picture, with its colours and zoom",
    formats: { svg: "SVG", png: "PNG" },
    offline: true,
  },
  {
    title: "Edge table",
    use: "Each pair’s probability, strength and interval",
    formats: { csv: "CSV", xlsx: "Excel" },
  },
  {
    title: "By population",
    use: "A row for each pair in each population’s own network",
    formats: { csv: "CSV", xlsx: "Excel" },
    changes: { population: null, by_population: true },
    appliesTo: (whole) => whole.own_networks.length > 0,
  },
  {
    title: "Levels",
    use: "Which markers rose or fell in each population. The Excel edge table has this sheet too",
    formats: { csv: "CSV" },
    changes: { table: "levels" },
    appliesTo: (whole) => whole.kind === "difference",
  },
  {
    title: "Frequencies",
    use: "Which populations grew or shrank. The Excel edge table has this sheet too",
    formats: { csv: "CSV" },
    changes: { table: "frequencies" },
    appliesTo: (whole) => whole.kind === "difference" && whole.own_networks.length > 0,
  },
  {
    title: "For Cytoscape",
    use: "The edges shown. CX2 opens with the layout and look on screen; GraphML holds only the data",
    formats: { cx2: "CX2", graphml: "GraphML" },
  },
  { title: "Posterior draws", use: "For ArviZ", formats: { nc: "NetCDF" } },
  {
    title: "Recipe",
    use: "The settings that repeat this analysis",
    formats: { json: "JSON" },
  },
  {
    title: "Offline report",
    use: "This explorer and its results in one file, without single cells or people’s names",
    formats: { html: "HTML" },
  },
];

export function ExportDialog({ onClose }: { onClose: () => void }) {
  const { network, whole } = useResult();
  const { access } = useSource();
  const save = useSave();
  const offers = OFFERS.filter(
    ({ offline, formats, appliesTo }) =>
      (appliesTo?.(whole) ?? true) &&
      (offline ? access === "report" || network.wide : access !== "report") &&
      (network.deltas.length || !formats.nc) &&
      // A recipe names the files.
      (access === "owner" || !formats.json),
  );
  return (
    <Dialog title="Export" width={860} onClose={onClose}>
      {access !== "report" && <FigureExport />}
      <ul className="listing">
        {offers.map((offer) => (
          <Offered key={offer.title} {...offer} />
        ))}
      </ul>
      <ErrorNotice error={save.error} />
      <Methods onSave={() => save.mutate("txt")} />
    </Dialog>
  );
}

function Offered({ title, use, formats, changes }: Offer) {
  const save = useSave(changes, changes && title.toLowerCase());
  return (
    <li>
      <div>
        <h3>{title}</h3>
        <p className="muted small">{use}</p>
        <ErrorNotice error={save.error} />
      </div>
      {Object.entries(formats).map(([format, label]) => (
        <Button
          key={format}
          aria-label={`${title}: ${label}`}
          busy={save.isPending && save.variables === format}
          onClick={() => save.mutate(format)}
        >
          {label}
        </Button>
      ))}
    </li>
  );
}

function Methods({ onSave }: { onSave: () => void }) {
  const fetchFile = useExport();
  const { fitId } = useResult();
  const display = useDisplay();
  const id = useId();
  const methods = useQuery({
    queryKey: ["methods", fitId, display],
    queryFn: async () => (await fetchFile("txt")).text(),
    gcTime: 0,
  });
  return (
    <div className="stack tight">
      <div className="row tight">
        <div className="card-heading">
          <h3>Methods text</h3>
          <p className="muted small">With this fit’s actual numbers, thresholds and citations</p>
        </div>
        {methods.data && <CopyButton from={id}>Copy</CopyButton>}
        <Button aria-label="Methods text: Text file" onClick={onSave}>
          Text file
        </Button>
      </div>
      <Loaded query={methods}>
        {(text) => (
          <textarea id={id} className="methods" aria-label="Methods text" readOnly value={text} />
        )}
      </Loaded>
    </div>
  );
}
