import { type MouseEvent, type Ref, useEffect, useMemo, useState } from "react";
import type { Point } from "../state/viewKey";
import { FONT, INK, MUTED, shortened, useWidth } from "../ui";
import {
  type Curve,
  curveBetween,
  distanceToCurve,
  frameFor,
  pathOf,
  pointerIn,
  toPixels,
} from "./geometry";
import { Legend, layOutLegend } from "./Legend";
import { Line, UNDERLAY } from "./Line";
import { Nodes } from "./Nodes";
import type { Colouring, GraphLine, GraphNode, LegendKey, Selection } from "./types";
import "./graph.css";

const NONE: never[] = [];
const REACH_PIXELS = 10;

export type GraphProps = {
  /** The accessible name. */
  label: string;
  nodes: GraphNode[];
  /** The first is drawn on top. */
  lines: GraphLine[];
  /** Pairs of node indices, drawn as grey bands beneath the lines. */
  underlay?: number[][];
  /** The nodes lie on a circle: lines bow inwards and labels go outside. */
  ring?: boolean;
  height?: number;
  colouring?: Colouring;
  legend?: LegendKey[];
  caption?: string;
  selection?: Selection;
  onSelect?: (selection: Selection) => void;
  /** Makes the nodes draggable. */
  onMove?: (name: string, to: Point) => void;
  ref?: Ref<SVGSVGElement>;
};

export function Graph(props: GraphProps) {
  const [holder, width] = useWidth();
  // A finger on a marker drags it; elsewhere it scrolls. `touch-action` has no effect inside SVG.
  useEffect(() => {
    const element = holder.current as HTMLDivElement;
    function holdPage(event: TouchEvent) {
      if ((event.target as Element).closest(".draggable")) event.preventDefault();
    }
    element.addEventListener("touchmove", holdPage, { passive: false });
    return () => element.removeEventListener("touchmove", holdPage);
  }, [holder]);
  return (
    <div ref={holder} className="graph">
      {width > 0 && <Drawing {...props} width={width} />}
    </div>
  );
}

function keysOf(colouring?: Colouring): LegendKey[] {
  if (!colouring) return [];
  const swatches = colouring.keys.map((key): LegendKey => ({ ...key, shape: "circle" }));
  return [{ label: colouring.title, colour: INK, shape: "heading" }, ...swatches];
}

function Drawing(props: GraphProps & { width: number }) {
  const { nodes, lines, underlay = NONE, ring = false, width, height = 420 } = props;
  const { selection = NONE as Selection, onSelect } = props;
  const [hover, setHover] = useState<{ line: GraphLine; x: number; y: number }>();

  const { frame, curve } = useMemo(() => {
    const names = nodes.filter((node) => !node.unlabelled).map((node) => shortened(node.name));
    const frame = frameFor(names, ring, width, height);
    const places = nodes.map(({ at }) => toPixels(at, frame));
    // The same curve each time, so that a slider redraws only the lines that it changes.
    const curves = places.map((): Curve[] => []);
    function curve(a: number, b: number): Curve {
      curves[a][b] ??= curveBetween(places[a], places[b], ring);
      return curves[a][b];
    }
    return { frame, curve };
  }, [nodes, ring, width, height]);

  const drawnLines = useMemo(
    () =>
      lines
        .map((line) => (
          <Line
            key={`${line.source} ${line.target} ${line.colour}`}
            name={`${nodes[line.source].name}|${nodes[line.target].name}`}
            {...line}
            curve={curve(line.source, line.target)}
            frame={frame}
          />
        ))
        .reverse(),
    [lines, nodes, curve, frame],
  );
  // Undefined without arrows, so that a slider does not redraw the nodes.
  const arrows = useMemo(() => {
    const found = lines.filter(({ arrow }) => arrow);
    return found.length ? found : undefined;
  }, [lines]);
  const bands = useMemo(
    () => underlay.map(([a, b]) => pathOf(curve(a, b))).join(""),
    [underlay, curve],
  );

  const chosen = selection.map((name) => nodes.findIndex((node) => node.name === name));
  const focused = chosen.length > 0 && !chosen.includes(-1);
  const raised = focused
    ? lines.filter(({ source, target }) => chosen.every((end) => end === source || end === target))
    : [];

  function lineAt(event: MouseEvent<SVGSVGElement>): GraphLine | undefined {
    if ((event.target as Element).closest(".node")) return undefined;
    const pointer = pointerIn(event.currentTarget, event);
    const distances = lines.map((line) =>
      distanceToCurve(pointer, curve(line.source, line.target)),
    );
    return lines[distances.indexOf(Math.min(REACH_PIXELS, ...distances))];
  }
  const ends = (line: GraphLine) => [nodes[line.source].name, nodes[line.target].name];

  const halfWidth = Math.max(frame.half[0], Math.min(width / 2, 360));
  const keys = props.legend ? [...props.legend, ...keysOf(props.colouring)] : NONE;
  const legend = layOutLegend(keys, props.caption ?? "", 2 * halfWidth);
  const box = [-halfWidth, -frame.half[1], 2 * halfWidth, 2 * frame.half[1] + legend.height];
  const hovered = hover && lines.includes(hover.line) ? hover : undefined;

  return (
    <>
      {/* biome-ignore lint/a11y/useSemanticElements: a drawing cannot be a fieldset */}
      <svg
        ref={props.ref}
        role="group"
        aria-label={props.label}
        viewBox={box.map(Math.round).join(" ")}
        style={{ maxWidth: box[2], cursor: hovered && onSelect ? "pointer" : undefined }}
        fontFamily={FONT}
        onClick={(event) => {
          const line = lineAt(event);
          onSelect?.(line ? ends(line) : []);
        }}
        onKeyDown={({ key }) => key === "Escape" && onSelect?.([])}
        onPointerMove={(event) => {
          const line = event.pointerType === "mouse" ? lineAt(event) : undefined;
          setHover(line && { line, x: event.clientX, y: event.clientY });
        }}
        onPointerLeave={() => setHover(undefined)}
      >
        <rect x={box[0] - 1} y={box[1] - 1} width="101%" height="101%" fill="white" />
        <g className={focused ? "dimmed" : undefined} pointerEvents="none">
          {bands && (
            <path
              data-underlay={underlay.length}
              d={bands}
              fill="none"
              stroke={UNDERLAY}
              strokeWidth={2 * frame.lineWidth}
              strokeLinecap="round"
            />
          )}
          {drawnLines}
        </g>
        <g data-selection data-screen-only pointerEvents="none">
          {raised.map((line) => (
            <Line
              key={`${line.source} ${line.target} ${line.colour}`}
              {...line}
              curve={curve(line.source, line.target)}
              frame={frame}
            />
          ))}
          {focused && chosen.length === 2 && !raised.length && (
            <path
              d={pathOf(curve(chosen[0], chosen[1]))}
              fill="none"
              stroke={MUTED}
              strokeWidth={2}
              strokeDasharray="0.1 6"
              strokeLinecap="round"
            />
          )}
          {hovered && (
            <path
              d={pathOf(curve(hovered.line.source, hovered.line.target))}
              fill="none"
              stroke={hovered.line.colour}
              strokeOpacity={0.25}
              strokeWidth={frame.lineWidth + 7}
            />
          )}
        </g>
        <Nodes
          {...{ nodes, frame, arrows, selection, onSelect }}
          fills={props.colouring?.colours}
          onMove={props.onMove}
        />
        <Legend {...legend} top={frame.half[1]} lineWidth={frame.lineWidth} />
      </svg>
      {hovered && (
        <div className="graph-hint" style={{ left: hovered.x, top: hovered.y }}>
          <strong>{ends(hovered.line).join(hovered.line.arrow ? " → " : " – ")}</strong>{" "}
          {hovered.line.hint}
        </div>
      )}
    </>
  );
}
