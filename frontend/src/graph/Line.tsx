import { memo } from "react";
import { arrowAlong, type Curve, type Frame, pathOf } from "./geometry";
import { opacityOf, widthOf } from "./looks";
import type { GraphLine } from "./types";

export const UNDERLAY = "#E9ECF0";

type Props = Pick<GraphLine, "colour" | "strength" | "sure" | "dashed" | "dotted" | "arrow"> & {
  curve: Curve;
  frame: Pick<Frame, "nodeRadius" | "lineWidth">;
  name?: string;
};

const PLAIN_STRENGTH = 0.3;

/** The steps are too small to see, and spare most lines a redrawing as a slider moves. */
const stepped = (sure?: number | null) => Math.round(40 * opacityOf(sure)) / 40;

function looksSame(before: Props, after: Props): boolean {
  return (
    before.curve === after.curve &&
    before.colour === after.colour &&
    before.dashed === after.dashed &&
    before.dotted === after.dotted &&
    before.arrow === after.arrow &&
    before.strength === after.strength &&
    stepped(before.sure) === stepped(after.sure)
  );
}

/** Give it a new `curve` whenever the frame or the name changes. */
export const Line = memo(function Line(props: Props) {
  const { curve, frame, colour, dashed, dotted, name } = props;
  const exact = Math.max(0.6, frame.lineWidth * widthOf(props.strength ?? PLAIN_STRENGTH));
  const width = Math.round(100 * exact) / 100;
  const opacity = stepped(props.sure);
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
