/** Each label's SVG attributes, relative to its node. */
import type { Point } from "../state/viewKey";
import { type Frame, LETTER_WIDTH } from "./geometry";

type Place = { x: number; y: number; textAnchor: "start" | "middle" | "end"; transform?: string };
export type Arrow = { source: number; target: number };
type Box = [left: number, top: number, right: number, bottom: number];

function outsideRing([x, y]: Point, { font, labels, nodeRadius }: Frame): Place {
  const gap = nodeRadius + 7;
  const angle = Math.atan2(y, x);
  const [across, down] = [Math.cos(angle), Math.sin(angle)];
  const side = across < 0 ? "end" : "start";
  if (labels === "outside") {
    return {
      x: gap * across,
      y: gap * down + font * (0.35 + 0.4 * down),
      textAnchor: Math.abs(across) < 0.1 ? "middle" : side,
    };
  }
  return {
    x: across < 0 ? -gap : gap,
    y: 0.35 * font,
    textAnchor: side,
    transform: `rotate(${((angle * 180) / Math.PI + (across < 0 ? 180 : 0)).toFixed(1)})`,
  };
}

function overlap(a: Box, b: Box): number {
  const width = Math.min(a[2], b[2]) - Math.max(a[0], b[0]);
  return width > 0 ? width * Math.max(0, Math.min(a[3], b[3]) - Math.max(a[1], b[1])) : 0;
}

/** In a free layout each label takes the side where it covers least of nodes, arrows' ends and labels. */
export function placeLabels(
  texts: string[],
  points: Point[],
  frame: Frame,
  arrows: Arrow[] = [],
): Place[] {
  if (frame.labels !== "free") return points.map((point) => outsideRing(point, frame));
  const { font, nodeRadius: radius, half } = frame;
  const gap = radius + 4;
  const sides: Place[] = [
    { x: 0, y: -gap - 1, textAnchor: "middle" },
    { x: 0, y: gap + 0.8 * font, textAnchor: "middle" },
    { x: gap, y: 0.35 * font, textAnchor: "start" },
    { x: -gap, y: 0.35 * font, textAnchor: "end" },
    ...[-0.7 * gap, 0.7 * gap + 0.7 * font].flatMap((y): Place[] => [
      { x: 0.6 * gap, y, textAnchor: "start" },
      { x: -0.6 * gap, y, textAnchor: "end" },
    ]),
  ];
  const ends = arrows.flatMap(({ source, target }) => [
    [source, target],
    [target, source],
  ]);
  const heads = ends.map(([source, target]): Point => {
    const [[fromX, fromY], [x, y]] = [points[source], points[target]];
    const back = (2.5 * radius) / (Math.hypot(fromX - x, fromY - y) || 1);
    return [x + back * (fromX - x), y + back * (fromY - y)];
  });
  const taken = [...points, ...heads].map(
    ([x, y]): Box => [x - radius, y - radius, x + radius, y + radius],
  );
  return points.map(([x, y], index) => {
    if (!texts[index]) return sides[0];
    const width = LETTER_WIDTH * font * texts[index].length;
    const boxes = sides.map((side): Box => {
      const left = x + side.x - width * { start: 0, middle: 0.5, end: 1 }[side.textAnchor];
      return [left, y + side.y - 0.8 * font, left + width, y + side.y + 0.2 * font];
    });
    const costs = boxes.map((box) =>
      Math.max(-box[0], box[2]) > half[0]
        ? Number.POSITIVE_INFINITY
        : taken.reduce((sum, other) => sum + overlap(box, other), 0),
    );
    const best = costs.indexOf(Math.min(...costs));
    taken.push(boxes[best]);
    return sides[best];
  });
}
