import { useDeferredValue, useMemo } from "react";
import { useView } from "../../api";
import {
  COLOUR_LINKS,
  captionOf,
  hasProbabilities,
  type Pair,
  select,
  useResult,
  useSelection,
  useShown,
} from "../../result";
import { useViewState } from "../../state/address";
import {
  ErrorNotice,
  INK,
  Loaded,
  MUTED,
  NEGATIVE,
  POSITIVE,
  SERIES,
  Segmented,
  Swatch,
} from "../../ui";
import { GeneSearch } from "./GeneSearch";
import type { Overview as Answer } from "./links";
import type { Scene } from "./marks";
import { CAMERA, NetworkCanvas } from "./NetworkCanvas";
import { OverviewSlider } from "./OverviewSlider";

const KNOWN = SERIES[2];
const COMMUNITY_COLOURS = SERIES.slice(0, 6);

export default function Overview() {
  return (
    <Loaded query={useView("overview")} label="Laying out the genes">
      {(overview) => <Drawn overview={overview} />}
    </Loaded>
  );
}

function Drawn({ overview }: { overview: Answer }) {
  const { network } = useResult();
  const { reference } = network;
  const [colouring, setColouring] = useViewState(COLOUR_LINKS);
  const communal = colouring === "community";
  const { data: structure, error } = useView("structure", undefined, { enabled: communal });
  const [camera, setCamera] = useViewState(CAMERA);
  const selection = useSelection();
  const asked = useShown();
  const shown = useDeferredValue(asked);

  const { strokes, geneColour } = useMemo(() => {
    const stroke = (label: string, colour: string, has: (link: Pair) => boolean) => ({
      label,
      colour,
      lines: shown.lines.filter(has),
      bold: colouring === "reference" && colour === KNOWN,
    });
    const largest = structure?.communities.slice(0, COMMUNITY_COLOURS.length) ?? [];
    const group = new Map(largest.flatMap(({ genes }, at) => genes.map((gene) => [gene, at])));
    const within = ({ source, target }: Pair) =>
      group.get(source) === group.get(target) ? group.get(source) : undefined;
    const strokes = {
      sign: () => [
        stroke("Positive", POSITIVE, (link) => (link.strength ?? 0) >= 0),
        stroke("Negative", NEGATIVE, (link) => (link.strength ?? 0) < 0),
      ],
      reference: () => [
        stroke("Not in the reference", MUTED, (link) => !link.known),
        stroke("In the reference", KNOWN, (link) => link.known),
      ],
      community: () => [
        stroke("Others", MUTED, (link) => within(link) === undefined),
        ...largest.map(({ genes }, at) =>
          stroke(`Around ${overview.genes[genes[0]]}`, SERIES[at], (link) => within(link) === at),
        ),
      ],
    }[colouring]();
    const geneColour = (gene: number) =>
      colouring === "community" ? (COMMUNITY_COLOURS[group.get(gene) ?? -1] ?? MUTED) : INK;
    return { strokes, geneColour };
  }, [overview, shown, colouring, structure]);

  const scene = useMemo(
    (): Scene => ({
      overview,
      lines: shown.lines,
      strokes,
      geneColour,
      chosen: selection.map((name) => overview.genes.indexOf(name)),
    }),
    [overview, shown, strokes, geneColour, selection],
  );

  function find(gene: string) {
    const [x, y] = overview.positions[overview.genes.indexOf(gene)];
    setCamera({ ...camera, x, y });
    select([gene]);
  }

  return (
    <>
      <OverviewSlider overview={overview} />
      <div className="card graph-card">
        <div className="row spread">
          <GeneSearch label="Find a gene" onPick={find} />
          <Segmented
            label="Colour by"
            value={colouring}
            onChange={setColouring}
            options={[
              { value: "sign", label: "Sign" },
              ...(reference ? [{ value: "reference", label: "Reference" } as const] : []),
              { value: "community", label: "Community" },
            ]}
          />
        </div>
        <ErrorNotice error={communal ? error : null} />
        <NetworkCanvas
          scene={scene}
          caption={captionOf(network, shown)}
          complete={shown === asked && (!communal || structure !== undefined)}
        />
        <p className="row small muted gene-legend">
          {strokes.map(({ label, colour }) => (
            <span key={label} className="row tight">
              <Swatch colour={colour} /> {label}
            </span>
          ))}
          {overview.regulators.length > 0 && <span>■ Regulator</span>}
          <span>Wider is stronger{hasProbabilities(network) && ", paler less sure"}</span>
          <span>Pale genes have no link</span>
        </p>
      </div>
    </>
  );
}
