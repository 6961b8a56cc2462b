import { useMemo } from "react";
import { useView } from "../../api";
import type { GraphLine, GraphNode, LegendKey } from "../../graph";
import {
  captionOf,
  GraphCard,
  lineOf,
  select,
  useMainHeight,
  useResult,
  useSelection,
  useShown,
} from "../../result";
import { useViewState } from "../../state/address";
import { choiceKey, type Point, placesKey, textKey } from "../../state/viewKey";
import {
  Button,
  Checkbox,
  Loaded,
  MUTED,
  NEGATIVE,
  POSITIVE,
  percent,
  SERIES,
  Segmented,
} from "../../ui";
import type { Pathway } from "./reasons";

const ARRANGEMENT = choiceKey("pathway", ["auto", "layers", "circle"]);
const TARGETS = choiceKey("targets", ["auto", "shown", "hidden"]);
const CONDITION = textKey("condition");
const PLACES = { layers: placesKey("pathway-layers"), circle: placesKey("pathway-circle") };
const TARGET_COLOUR = SERIES[2];
const LEGEND: LegendKey[] = [
  { label: "Raises", colour: POSITIVE, arrow: true },
  { label: "Lowers", colour: NEGATIVE, arrow: true },
  { label: "Linked, direction unknown", colour: MUTED },
];
const TARGET_KEY = { label: "Condition’s target", colour: TARGET_COLOUR, dashed: true };

// A condition may share a marker's name.
const nodeName = (condition: string) => `[${condition}]`;

export default function PathwayView() {
  return (
    <Loaded query={useView("pathway")} label="Laying out the pathway">
      {(pathway) => <Drawing pathway={pathway} />}
    </Loaded>
  );
}

function Drawing({ pathway }: { pathway: Pathway }) {
  const { network } = useResult();
  const shown = useShown();
  const selection = useSelection();
  const [chosen, setArrangement] = useViewState(ARRANGEMENT);
  // Layers would suggest an order where none was found.
  const usual = network.edges.some((edge) => edge.selected) ? "layers" : "circle";
  const arrangement = chosen === "auto" ? usual : chosen;
  const [asked, setAsked] = useViewState(TARGETS);
  const [condition, setCondition] = useViewState(CONDITION);
  const [moved, setMoved] = useViewState(PLACES[arrangement]);
  const attached = asked === "auto" ? !pathway.crowded : asked === "shown";
  const layouts = attached ? pathway.with_conditions : pathway.plain;
  const { markers } = network;

  const nodes = useMemo(
    () =>
      [...markers, ...layouts.conditions.map(nodeName)].map((name, index): GraphNode => {
        const at = moved.get(name) ?? (layouts[arrangement][index] as Point);
        const look = { shape: "square", colour: TARGET_COLOUR, marked: true } as const;
        return { name, at, ...(index < markers.length ? {} : look) };
      }),
    [markers, layouts, arrangement, moved],
  );
  const lines = useMemo(() => {
    const attachments = pathway.targets
      .filter((one) => one.probability > 0.5 && layouts.conditions.includes(one.condition))
      .map(
        (one): GraphLine => ({
          source: markers.length + layouts.conditions.indexOf(one.condition),
          target: one.marker,
          colour: TARGET_COLOUR,
          weight: 0.7 * one.probability,
          dashed: true,
          hint: `a target, ${percent(one.probability)} sure`,
        }),
      );
    const links = shown.lines
      .map(lineOf)
      .map((line) => (line.arrow ? line : { ...line, colour: MUTED }));
    return [...links, ...attachments];
  }, [shown, pathway, layouts, markers]);

  return (
    <GraphCard
      label="Pathway"
      main
      {...{ nodes, lines }}
      ring={arrangement === "circle"}
      onMove={(name, to) => setMoved(new Map(moved).set(name, to))}
      selection={selection.length || !condition ? selection : [nodeName(condition)]}
      onSelect={(picked) => {
        setCondition(layouts.conditions.find((name) => picked.includes(nodeName(name))) ?? "");
        select(picked.filter((name) => markers.includes(name)));
      }}
      height={useMainHeight()}
      legend={layouts.conditions.length ? [...LEGEND, TARGET_KEY] : LEGEND}
      caption={`${captionOf(network, shown)} Only arrowheads show direction. ${pathway.assumptions}`}
      toolbar={
        <>
          <Segmented
            label="Layout"
            value={arrangement}
            onChange={setArrangement}
            options={[
              {
                value: "layers",
                label: "Pathway",
                hint: "Causes lie to the left of their effects",
              },
              { value: "circle", label: "Circle" },
            ]}
          />
          {pathway.with_conditions.conditions.length > 0 && (
            <Checkbox checked={attached} onChange={(on) => setAsked(on ? "shown" : "hidden")}>
              Show the conditions’ targets
            </Checkbox>
          )}
          {moved.size > 0 && (
            <Button variant="quiet" size="small" onClick={() => setMoved(new Map())}>
              Undo dragging
            </Button>
          )}
        </>
      }
    />
  );
}
