import { type KeyboardEvent, type PointerEvent, useState } from "react";
import type { Frame } from "./Density";
import { clamped, moved, type Point, type Polygon, placeOf, rectangle, valueAt } from "./outline";

const ARROWS: Record<string, Point> = {
  ArrowLeft: [-0.02, 0],
  ArrowRight: [0.02, 0],
  ArrowUp: [0, 0.02],
  ArrowDown: [0, -0.02],
};
const CLOSING_PIXELS = 9;

type Shape = Pick<Polygon, "x" | "y" | "vertices">;
const pathOf = (points: Point[], size: number) =>
  `M${points.map(([x, y]) => `${x * size} ${(1 - y) * size}`).join("L")}`;
const shapeOf = ({ x, y }: Frame["data"], points: Point[]): Shape => ({
  x,
  y,
  vertices: points.map(([across, up]) => [valueAt(x, across), valueAt(y, up)]),
});

type OutlineProps = { frame: Frame; polygon: Polygon; onMove: (shape: Shape) => void };

/** A gate whose corners and sides can be dragged. What it sets aside is veiled. */
export function GateOutline({ frame: { data, size, at }, polygon, onMove }: OutlineProps) {
  const [drag, setDrag] = useState<{ held: number[]; from: Point; by: Point }>();
  const resting = polygon.vertices.map(([x, y]): Point => [placeOf(data.x, x), placeOf(data.y, y)]);
  const points = drag ? moved(resting, drag.held, drag.by) : resting;
  const holding = (held: number[]) => ({
    onPointerDown(event: PointerEvent<SVGElement>) {
      event.currentTarget.setPointerCapture(event.pointerId);
      setDrag({ held, from: at(event), by: [0, 0] });
    },
    onPointerMove(event: PointerEvent<SVGElement>) {
      const [x, y] = at(event);
      if (drag) setDrag({ ...drag, by: [x - drag.from[0], y - drag.from[1]] });
    },
    onPointerCancel: () => setDrag(undefined),
    onPointerUp() {
      setDrag(undefined);
      if (drag?.by.some(Boolean)) onMove(shapeOf(data, points));
    },
  });
  const nudge = (corner: number) => (event: KeyboardEvent) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    onMove(shapeOf(data, moved(resting, [corner], ARROWS[event.key])));
  };
  const outline = `${pathOf(points, size)}Z`;
  const around = polygon.keep === "inside" ? `M0 0H${size}V${size}H0Z` : "";
  const shown = points.map((point) => point.map(clamped) as Point);
  const corners = [...shown.keys()];
  return (
    <>
      <svg width={size} height={size} aria-hidden="true">
        <path className="set-aside" d={outline + around} />
        <path className="outline" d={outline} />
      </svg>
      {corners.map((corner) => {
        const side = [corner, (corner + 1) % shown.length];
        const ends = side.map((end) => shown[end]);
        return <path key={corner} className="grip" d={pathOf(ends, size)} {...holding(side)} />;
      })}
      {corners.map((corner) => (
        // biome-ignore lint/a11y/useSemanticElements: SVG has no button
        <circle
          key={corner}
          role="button"
          tabIndex={0}
          aria-label={`Corner ${corner + 1}; the arrow keys move it`}
          cx={shown[corner][0] * size}
          cy={(1 - shown[corner][1]) * size}
          r={3.5}
          onKeyDown={nudge(corner)}
          {...holding([corner])}
        />
      ))}
    </>
  );
}

export type Tool = "rectangle" | "polygon";
type SketchProps = { frame: Frame; tool: Tool; onDrawn: (shape: Shape) => void };

/** A rectangle is dragged out. A polygon is clicked, and closed on its first or last corner. */
export function Sketch({ frame: { data, size, at }, tool, onDrawn }: SketchProps) {
  const [corners, setCorners] = useState<Point[]>([]);
  const [pointer, setPointer] = useState<Point>();
  const place = (event: PointerEvent<SVGElement>) => at(event).map(clamped) as Point;
  const apart = (a: Point, b: Point, axis: number) =>
    Math.abs(a[axis] - b[axis]) * size > CLOSING_PIXELS;
  const near = (a: Point, b?: Point) => b && !apart(a, b, 0) && !apart(a, b, 1);
  const finish = (points?: Point[]) => {
    setCorners([]);
    if (points) onDrawn(shapeOf(data, points));
  };
  const [first] = corners;
  const reach = pointer ?? first;
  return (
    <>
      <rect
        className="sketch"
        width={size}
        height={size}
        onPointerMove={(event) => setPointer(place(event))}
        onPointerDown={(event) => {
          const point = place(event);
          event.currentTarget.setPointerCapture(event.pointerId);
          setPointer(point);
          if (tool === "rectangle") setCorners([point]);
          else if (!near(point, first) && !near(point, corners.at(-1))) {
            setCorners([...corners, point]);
          } else finish(corners.length > 2 ? corners : undefined);
        }}
        onPointerUp={(event) => {
          if (tool !== "rectangle" || !first) return;
          const last = place(event);
          const wide = apart(first, last, 0) && apart(first, last, 1);
          finish(wide ? rectangle(first, last) : undefined);
        }}
      />
      {first && (
        <path
          className="outline"
          d={`${pathOf(tool === "rectangle" ? rectangle(first, reach) : [...corners, reach], size)}Z`}
        />
      )}
    </>
  );
}
