/** A large network as plain marks, so that the canvas and the saved figure are one picture. */
import { opacityOf, widthOf } from "../../graph";
import type { Pair } from "../../result";
import { groupBy } from "../../ui/groupBy";
import { degreesOf, type Overview } from "./links";

const MARGIN = 14;
const UNLINKED = "#CBD2D9";
const LABELS = 36;
const LABELS_APART = 50;
const MOST_LABELS = 250;
export const LABEL_SIZE = 11.5;

export type Camera = { zoom: number; x: number; y: number };
export const WHOLE: Camera = { zoom: 1, x: 0, y: 0 };

export type Scene = {
  overview: Overview;
  lines: Pair[];
  /** Colours drawn faintly come first. */
  strokes: { label: string; colour: string; lines: Pair[]; bold?: boolean }[];
  geneColour: (gene: number) => string;
  /** No genes, one, or a pair. */
  chosen: number[];
};

export type Frame = { width: number; height: number; camera: Camera };

type Stroke = { lines: Pair[]; colour: string; opacity: number; width: number };

export type Marks = {
  /** By gene, in pixels. */
  places: number[][];
  /** The lowest first. */
  layers: {
    strokes: Stroke[];
    dots: { gene: number; radius: number; colour: string; square: boolean }[];
    dotOpacity: number;
  }[];
  labels: { name: string; x: number; y: number; weight: number }[];
};

export const pixelsPerUnit = ({ width, height, camera }: Frame) =>
  (Math.min(width, height) / 2 - MARGIN) * camera.zoom;

export function placesIn(overview: Overview, frame: Frame): number[][] {
  const { width, height, camera } = frame;
  const scale = pixelsPerUnit(frame);
  return overview.positions.map(([x, y]) => [
    width / 2 + (x - camera.x) * scale,
    height / 2 + (y - camera.y) * scale,
  ]);
}

/** A lasso over thousands of genes shrinks every strength to a few hundredths. */
function usualStrength(lines: Pair[]): number {
  const sizes = Float32Array.from(lines, ({ strength }) => Math.abs(strength ?? 0)).sort();
  return sizes[Math.floor(0.95 * sizes.length)] || 0.5;
}

/** In a few steps of width and opacity, since a canvas is quick only at many lines alike. */
function graded({ lines, colour, opacity, width }: Stroke, usual: number): Stroke[] {
  const wide = ({ strength }: Pair) => Math.ceil(5 * widthOf(strength ?? usual / 2, usual)) / 5;
  const dark = ({ sure }: Pair) => Math.ceil(5 * opacityOf(sure)) / 5;
  return [...groupBy(lines, (line) => 100 * wide(line) + dark(line)).values()].map((alike) => ({
    lines: alike,
    colour,
    opacity: opacity * dark(alike[0]),
    width: width * wide(alike[0]),
  }));
}

export function marksOf(scene: Scene, frame: Frame): Marks {
  const { overview, chosen } = scene;
  const places = placesIn(overview, frame);
  const degrees = degreesOf(scene.lines, places.length);
  const regulators = new Set(overview.regulators);
  const raised = ({ source, target }: Pair) =>
    chosen.length > 0 && chosen.every((gene) => gene === source || gene === target);
  const ends = scene.lines.filter(raised).flatMap(({ source, target }) => [source, target]);
  const focus = [...new Set([...chosen, ...ends])];
  const unit = Math.min(4, Math.max(1.1, (0.22 * pixelsPerUnit(frame)) / Math.sqrt(places.length)));
  const radius = (gene: number) =>
    unit * Math.min(2.4, 0.8 + 0.16 * Math.sqrt(degrees[gene])) + (regulators.has(gene) ? 0.8 : 0);
  const dot = (gene: number, grown = 0) => ({
    gene,
    radius: radius(gene) + grown,
    colour: degrees[gene] || grown ? scene.geneColour(gene) : UNLINKED,
    square: regulators.has(gene),
  });

  const dim = chosen.length ? 0.25 : 1;
  const faint = Math.min(0.8, (24 * Math.sqrt(frame.camera.zoom)) / Math.sqrt(scene.lines.length));
  const usual = usualStrength(scene.lines);
  const whole = {
    strokes: scene.strokes.flatMap(({ lines, colour, bold }) =>
      graded({ lines, colour, opacity: dim * (bold ? 1 : faint), width: bold ? 2.2 : 1.6 }, usual),
    ),
    dots: places.map((_, gene) => dot(gene)),
    dotOpacity: dim,
  };
  const highlighted = {
    strokes: scene.strokes.flatMap(({ lines, colour }) =>
      graded({ lines: lines.filter(raised), colour, opacity: 1, width: 2.6 }, usual),
    ),
    dots: focus.map((gene) => dot(gene, chosen.includes(gene) ? 2.5 : 0.8)),
    dotOpacity: 1,
  };

  const rank = (gene: number) => degrees[gene] * (regulators.has(gene) ? 4 : 1);
  const hubs = [...places.keys()].filter((gene) => degrees[gene]).sort((a, b) => rank(b) - rank(a));
  const most = chosen.length ? MOST_LABELS : Math.min(MOST_LABELS, LABELS * frame.camera.zoom);
  const halfWidth = (name: string) => 3.6 * name.length + 2;
  const labels: Marks["labels"] = [];
  for (const gene of chosen.length ? focus : hubs) {
    const name = overview.genes[gene];
    const [x, y] = [places[gene][0], places[gene][1] - radius(gene) - 5];
    const outside = x < 0 || x > frame.width || y < 0 || y > frame.height;
    const clashes = labels.some(
      (other) =>
        Math.abs(other.x - x) < halfWidth(other.name) + halfWidth(name) &&
        Math.abs(other.y - y) < 14,
    );
    // Or one knot would take every label.
    const near = labels.filter((other) => Math.hypot(other.x - x, other.y - y) < LABELS_APART);
    if (!chosen.length && near.length >= 2) continue;
    if (outside || (clashes && !chosen.includes(gene))) continue;
    const weight = chosen.includes(gene) || regulators.has(gene) ? 650 : 450;
    if (labels.push({ name, x, y, weight }) >= most) break;
  }
  return { places, layers: [whole, highlighted], labels };
}
