/** Between a gate's linear values and places on its plot, which run from 0 to 1. */
import type { Schemas } from "../api";

type Axis = Schemas["Density"]["x"];
export type Polygon = NonNullable<Schemas["Density"]["polygon"]>;
export type Point = [number, number];

const scaled = ({ cofactor }: Axis, value: number) =>
  cofactor ? Math.asinh(value / cofactor) : value;
const ends = (axis: Axis) => (axis.span ?? [0, 1]).map((end) => scaled(axis, end));
export const clamped = (place: number) => Math.min(1, Math.max(0, place));

export function placeOfScaled(axis: Axis, position: number): number {
  const [low, high] = ends(axis);
  return (position - low) / (high - low);
}

export const placeOf = (axis: Axis, value: number) => placeOfScaled(axis, scaled(axis, value));

export function valueAt(axis: Axis, place: number): number {
  const [low, high] = ends(axis);
  const position = low + place * (high - low);
  const value = axis.cofactor ? Math.sinh(position) * axis.cofactor : position;
  return Number(value.toPrecision(7));
}

export const rectangle = ([x0, y0]: Point, [x1, y1]: Point): Point[] => [
  [x0, y0],
  [x0, y1],
  [x1, y1],
  [x1, y0],
];

/** With one corner, or the two of a side, moved. An upright or level side stays so. */
export function moved(points: Point[], held: number[], by: Point): Point[] {
  const [first, last] = [points[held[0]], points[held[held.length - 1]]];
  const next = (at: number, step: number) => points[(at + step + points.length) % points.length];
  const boxed = points.every(([x, y], at) => x === next(at, 1)[0] || y === next(at, 1)[1]);
  const shifted = (value: number, axis: number) => clamped(clamped(value) + by[axis]);
  const follows = (at: number, axis: number) => {
    if (held.length > 1) {
      const along = first[1 - axis] === last[1 - axis];
      return held.includes(at) && !along;
    }
    const beside = [next(at, 1), next(at, -1)].includes(first);
    return at === held[0] || (boxed && beside && points[at][axis] === first[axis]);
  };
  return points.map(
    (point, at) =>
      point.map((value, axis) => (follows(at, axis) ? shifted(value, axis) : value)) as Point,
  );
}
