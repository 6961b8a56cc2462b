import { memo } from "react";
import { arrowAlong, type Curve, type Frame, pathOf } from "./geometry";
import type { GraphLine } from "./types";

export const UNDERLAY = "#E9ECF0";

type Props = Pick<GraphLine, "colour" | "weight" | "dashed" | "dotted" | "arrow"> & {
  curve: Curve;
  frame: Pick<Frame, "nodeRadius" | "lineWidth">;
  name?: string;
};

/** The square spreads out the likely lines. The steps are too small to see. */
const boldness = (weight: number) => Math.round(40 * Math.min(1, weight) ** 2) / 40;

function looksSame(before: Props, after: Props): boolean {
  return (
    before.curve === after.curve &&
    before.colour === after.colour &&
    before.dashed === after.dashed &&
    before.dotted === after.dotted &&
    before.arrow === after.arrow &&
    boldness(before.weight) === boldness(after.weight)
  );
}

/** Give it a new `curve` whenever the frame or the name changes. */
export const Line = memo(function Line(props: Props) {
  const { curve, frame, colour, dashed, dotted, name } = props;
  const bold = boldness(props.weight);
  const width = Math.round(100 * (0.9 + (frame.lineWidth - 0.9) * bold)) / 100;
  const opacity = Math.round(30 + 65 * bold) / 100;
  const dashes = dashed ? `${3 + width} ${3 + width / 2}` : undefined;
  const arrow = props.arrow ? arrowAlong(curve, frame.nodeRadius + 2.5, 2.2 * width + 5) : null;
  return (
    <>
      <path
        data-edge={name}
        d={arrow?.shaft ?? pathOf(curve)}
        fill="none"
        stroke={colour}
        strokeWidth={width}
        strokeOpacity={opacity}
        strokeDasharray={dotted ? `0 ${1.5 + 1.6 * width}` : dashes}
        strokeLinecap={dotted ? "round" : undefined}
      />
      {arrow && <path data-arrow={name} d={arrow.head} fill={colour} fillOpacity={opacity} />}
    </>
  );
}, looksSame);
