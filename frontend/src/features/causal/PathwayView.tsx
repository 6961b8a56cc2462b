import { useMemo } from "react";
import { useView } from "../../api";
import type { GraphLine, GraphNode, LegendKey } from "../../graph";
import {
  ColourChoice,
  captionOf,
  GraphCard,
  lineOf,
  scaleKeys,
  select,
  useColouring,
  useMainHeight,
  usePathwayLayout,
  useResult,
  useSelection,
  useShown,
} from "../../result";
import { useViewState } from "../../state/address";
import { type Point, textKey } from "../../state/viewKey";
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

const CONDITION = textKey("condition");
const TARGET_COLOUR = SERIES[2];
const TARGET_STRENGTH = 0.15;
const LEGEND: LegendKey[] = [
  { label: "Raises", colour: POSITIVE, arrow: true },
  { label: "Lowers", colour: NEGATIVE, arrow: true },
  { label: "Linked, direction unknown", colour: MUTED },
];
const TARGET_KEY = {
  label: "Condition’s target",
  colour: TARGET_COLOUR,
  strength: TARGET_STRENGTH,
  dashed: true,
};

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
  const { arrangement, setArrangement, targets, setTargets, moved, setMoved } = usePathwayLayout();
  const [condition, setCondition] = useViewState(CONDITION);
  const attached = targets === "auto" ? !pathway.crowded : targets === "shown";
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
          strength: TARGET_STRENGTH,
          sure: one.probability,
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
      colouring={useColouring()}
      legend={[
        ...LEGEND,
        ...(layouts.conditions.length ? [TARGET_KEY] : []),
        ...scaleKeys(network),
      ]}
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
          <ColourChoice />
          {pathway.with_conditions.conditions.length > 0 && (
            <Checkbox checked={attached} onChange={(on) => setTargets(on ? "shown" : "hidden")}>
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
