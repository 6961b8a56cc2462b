/** Where a graph's parts go, in pixels from its centre with y downwards. */
import type { Point } from "../state/viewKey";

export const LETTER_WIDTH = 0.6;
const UPRIGHT_LABELS_UP_TO = 16;
const SMALLEST_RADIUS = 90;

export type Frame = {
  font: number;
  nodeRadius: number;
  /** Of a line of the usual strength. */
  lineWidth: number;
  /** Pixels for one unit of position, across and down. */
  scale: Point;
  /** Half the drawing's width and height, labels included. */
  half: Point;
  labels: "free" | "outside" | "radial";
};

/** The largest drawing that fits the room, or a larger one where labels would overlap. */
export function frameFor(names: string[], ring: boolean, width: number, height: number): Frame {
  const room = Math.min(width, height);
  const font = Math.max(10, Math.min(room < 420 ? 12 : 14, (1.05 * room) / names.length));
  const label = LETTER_WIDTH * font * Math.max(0, ...names.map((name) => name.length));
  const labels = !ring ? "free" : names.length > UPRIGHT_LABELS_UP_TO ? "radial" : "outside";
  const margin = [ring ? label + 24 : label / 2 + 14, labels === "radial" ? label + 24 : 38];
  const needed = ring ? (1.1 * font * names.length) / (2 * Math.PI) : 0;
  const across = width / 2 - margin[0];
  const down = Math.max(SMALLEST_RADIUS, needed, Math.min(across, height / 2 - margin[1]));
  const scale: Point = [ring ? down : Math.max(down, Math.min(across, 1.45 * down)), down];
  return {
    font,
    nodeRadius: Math.min(0.75 * font - 3.5, Math.max(4, 280 / names.length)),
    lineWidth: Math.max(2.8, Math.min(6, 25 / Math.sqrt(names.length), 0.45 * font)),
    scale,
    half: [scale[0] + margin[0], scale[1] + margin[1]],
    labels,
  };
}

export function toPixels([x, y]: Point, { scale }: Frame): Point {
  return [x * scale[0], y * scale[1]];
}

export type Curve = [start: Point, control: Point, end: Point];

/** On a ring, lines bow inwards: enough to show between neighbours, too little to merge. */
export function curveBetween(start: Point, end: Point, ring: boolean): Curve {
  const [x, y] = [(start[0] + end[0]) / 2, (start[1] + end[1]) / 2];
  if (!ring) return [start, [x, y], end];
  const bow = 13 + 0.21 * Math.hypot(end[0] - start[0], end[1] - start[1]);
  const kept = Math.max(0.5, 1 - bow / Math.hypot(x, y));
  return [start, [kept * x, kept * y], end];
}

/** Keeps a coordinate inside the picture. */
export const clamp = (value: number) => Math.max(-1, Math.min(1, value));

const spell = ([x, y]: Point) => `${Math.round(10 * x) / 10} ${Math.round(10 * y) / 10}`;

export function pathOf([start, control, end]: Curve): string {
  return `M${spell(start)}Q${spell(control)} ${spell(end)}`;
}

/** The shaft and the head of an arrow whose tip stops `gap` short of the curve's end. */
export function arrowAlong([start, control, end]: Curve, gap: number, size: number) {
  const length = Math.hypot(end[0] - control[0], end[1] - control[1]) || 1;
  const [x, y] = [(end[0] - control[0]) / length, (end[1] - control[1]) / length];
  const at = (back: number, side: number): Point => [
    end[0] - back * x - side * y,
    end[1] - back * y + side * x,
  ];
  const corners = [at(gap, 0), at(gap + size, 0.42 * size), at(gap + size, -0.42 * size)];
  return {
    shaft: pathOf([start, control, at(gap + size, 0)]),
    head: `M${corners.map(spell).join("L")}Z`,
  };
}

const SEGMENTS = 12;

export function distanceToCurve([x, y]: Point, [start, control, end]: Curve): number {
  let nearest = Number.POSITIVE_INFINITY;
  let [fromX, fromY] = start;
  for (let step = 1; step <= SEGMENTS; step++) {
    const [t, u] = [step / SEGMENTS, 1 - step / SEGMENTS];
    const dx = u * u * start[0] + 2 * u * t * control[0] + t * t * end[0] - fromX;
    const dy = u * u * start[1] + 2 * u * t * control[1] + t * t * end[1] - fromY;
    const along = ((x - fromX) * dx + (y - fromY) * dy) / (dx * dx + dy * dy || 1);
    const share = Math.max(0, Math.min(1, along));
    nearest = Math.min(nearest, Math.hypot(fromX + share * dx - x, fromY + share * dy - y));
    fromX += dx;
    fromY += dy;
  }
  return nearest;
}

/** Where a pointer is, in the drawing's own units. */
export function pointerIn(drawing: SVGSVGElement, at: { clientX: number; clientY: number }): Point {
  const screen = new DOMPoint(at.clientX, at.clientY);
  const { x, y } = screen.matrixTransform(drawing.getScreenCTM()?.inverse());
  return [x, y];
}
