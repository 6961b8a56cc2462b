import { type KeyboardEvent, memo, type PointerEvent, useMemo, useRef } from "react";
import type { Point } from "../state/viewKey";
import { INK, shortened } from "../ui";
import { clamp, type Frame, pointerIn, toPixels } from "./geometry";
import { type Arrow, placeLabels } from "./labels";
import type { GraphNode, Selection } from "./types";

const DRAG_AFTER_PIXELS = 4;
const KEY_STEP = 0.04;
const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

type Props = {
  nodes: GraphNode[];
  frame: Frame;
  fills?: string[];
  /** Labels keep clear of their heads. */
  arrows?: Arrow[];
  selection: Selection;
  onSelect?: (selection: Selection) => void;
  onMove?: (name: string, to: Point) => void;
};

export const Nodes = memo(function Nodes(props: Props) {
  const { nodes, frame, fills, arrows, selection, onSelect, onMove } = props;
  const press = useRef<{ x: number; y: number; dragged: boolean }>(null);
  const { scale } = frame;
  // A colour needs room to be read.
  const radius = frame.nodeRadius + (fills ? 1.5 : 0);
  const labels = useMemo(() => {
    const texts = nodes.map(({ name, unlabelled }) => (unlabelled ? "" : shortened(name)));
    return placeLabels(
      texts,
      nodes.map(({ at }) => toPixels(at, frame)),
      frame,
      arrows,
    );
  }, [nodes, frame, arrows]);
  const tabStop = nodes.find(({ name }) => name === selection[0]) ?? nodes[0];

  function pick(name: string, addToPair: boolean) {
    if (selection.length === 1 && selection[0] === name) onSelect?.([]);
    else if (addToPair && selection.length && selection[0] !== name)
      onSelect?.([selection[0], name]);
    else onSelect?.([name]);
  }

  function drag(event: PointerEvent<SVGGElement>, name: string) {
    const start = press.current;
    if (!start || !onMove || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    start.dragged ||=
      Math.hypot(event.clientX - start.x, event.clientY - start.y) > DRAG_AFTER_PIXELS;
    if (!start.dragged) return;
    const [x, y] = pointerIn(event.currentTarget.ownerSVGElement as SVGSVGElement, event);
    onMove(name, [clamp(x / scale[0]), clamp(y / scale[1])]);
  }

  function onKey(event: KeyboardEvent<SVGGElement>, { name, at }: GraphNode) {
    const arrow = ARROWS[event.key];
    const { nextElementSibling, previousElementSibling } = event.currentTarget;
    if (event.key === "Enter" || event.key === " ") pick(name, event.shiftKey);
    else if (!arrow) return;
    else if (event.shiftKey) {
      onMove?.(name, [clamp(at[0] + KEY_STEP * arrow[0]), clamp(at[1] + KEY_STEP * arrow[1])]);
    } else {
      const next = arrow[0] + arrow[1] > 0 ? nextElementSibling : previousElementSibling;
      (next as SVGGElement | null)?.focus();
    }
    event.preventDefault();
  }

  return (
    <g className={fills && "coloured"} fontSize={frame.font} fill={INK}>
      {nodes.map((node, index) => {
        const { name, at, marked, colour = INK } = node;
        const selected = selection.includes(name);
        const place = toPixels(at, frame);
        const label = shortened(name);
        return (
          // biome-ignore lint/a11y/useSemanticElements: SVG has no button element
          <g
            key={name}
            className={onMove ? "node draggable" : "node"}
            data-marker={name}
            transform={`translate(${place[0].toFixed(1)} ${place[1].toFixed(1)})`}
            role="button"
            aria-label={name}
            aria-pressed={selected}
            tabIndex={node === tabStop ? 0 : -1}
            onPointerDown={(event) => {
              press.current = { x: event.clientX, y: event.clientY, dragged: false };
              event.currentTarget.setPointerCapture(event.pointerId);
            }}
            onPointerMove={(event) => drag(event, name)}
            onClick={(event) => {
              event.stopPropagation();
              if (!press.current?.dragged) pick(name, event.shiftKey);
              press.current = null;
            }}
            onKeyDown={(event) => onKey(event, node)}
          >
            <circle data-screen-only className="halo" r={radius + 6} />
            <rect
              x={-radius}
              y={-radius}
              width={2 * radius}
              height={2 * radius}
              rx={node.shape === "square" ? 1.5 : radius}
              color={colour}
              fill={fills?.[index] ?? (marked ? colour : "white")}
              stroke={colour}
              strokeWidth={radius / (fills ? 7 : 4)}
            />
            {(node.unlabelled || label !== name) && <title>{name}</title>}
            {(!node.unlabelled || selected) && (
              <g data-screen-only={node.unlabelled || undefined} fontWeight={marked ? 650 : 450}>
                {/* Lines pass under free labels. Not every editor of SVG knows `paint-order`. */}
                {frame.labels === "free" && (
                  <text {...labels[index]} stroke="white" strokeWidth={3.5} strokeLinejoin="round">
                    {label}
                  </text>
                )}
                <text {...labels[index]}>{label}</text>
              </g>
            )}
          </g>
        );
      })}
    </g>
  );
});
