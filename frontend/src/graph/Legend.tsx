import { INK } from "../ui";
import { curveBetween, LETTER_WIDTH } from "./geometry";
import { Line } from "./Line";
import type { LegendKey } from "./types";

const FONT_SIZE = 12;
const ROW = 20;
const SAMPLE = 22;
const CAPTION_COLOUR = "#5A6775";

const widthOf = (text: string) => 0.88 * LETTER_WIDTH * FONT_SIZE * text.length;

function intoRows<Item>(items: Item[], size: (item: Item) => number, width: number): Item[][] {
  const rows: Item[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const item of items) {
    if (used + size(item) > width) {
      rows.push([]);
      used = 0;
    }
    rows[rows.length - 1].push(item);
    used += size(item);
  }
  return rows;
}

const sampleWidth = ({ shape }: LegendKey) =>
  shape === "heading" ? 0 : shape === "circle" || shape === "square" ? 12 : SAMPLE;
const keyWidth = (key: LegendKey) => sampleWidth(key) + 26 + widthOf(key.label);

/** The keys and the caption, wrapped to a width. They are part of the drawing, so they export. */
export function layOutLegend(keys: LegendKey[], caption: string, width: number) {
  // A heading starts a row.
  const starts = [...keys.keys()].filter((at) => !at || keys[at].shape === "heading");
  const rows = starts.flatMap((at, next) =>
    intoRows(keys.slice(at, starts[next + 1]), keyWidth, width),
  );
  const words = caption ? caption.split(" ") : [];
  const lines = intoRows(words, (word) => widthOf(`${word} `), width).map((row) => row.join(" "));
  return { rows, lines, height: ROW * (rows.length + lines.length) + 6 };
}

function Sample({
  shape,
  colour,
  strength,
  sure,
  dashed,
  dotted,
  arrow,
  lineWidth,
}: LegendKey & { lineWidth: number }) {
  if (shape === "heading") return null;
  if (shape === "circle") return <circle cx={6} r={5.5} fill={colour} stroke={INK} />;
  if (shape === "square") return <rect y={-5.5} width={11} height={11} fill={colour} />;
  if (shape === "underlay") {
    return <path d={`M4 0H${SAMPLE - 4}`} stroke={colour} strokeWidth={9} strokeLinecap="round" />;
  }
  const curve = curveBetween([0, 0], [SAMPLE + (arrow ? 9 : 0), 0], false);
  return (
    <Line
      {...{ curve, colour, strength, sure, dashed, dotted, arrow }}
      frame={{ nodeRadius: 7, lineWidth }}
    />
  );
}

type Props = ReturnType<typeof layOutLegend> & { top: number; lineWidth?: number };

/** Centred on x = 0, from `top` downwards. */
export function Legend({ rows, lines, top, lineWidth = 3.5 }: Props) {
  const total = (keys: LegendKey[]) => keys.reduce((sum, key) => sum + keyWidth(key), 0);
  return (
    <g data-legend fontSize={FONT_SIZE} transform={`translate(0 ${top + ROW / 2})`}>
      {rows.flatMap((row, down) =>
        row.map((key, across) => (
          <g
            key={key.label}
            transform={`translate(${10 + total(row.slice(0, across)) - total(row) / 2} ${ROW * down})`}
          >
            <Sample {...key} lineWidth={lineWidth} />
            <text x={sampleWidth(key) + 6} y={4} fill={INK}>
              {key.label}
            </text>
          </g>
        )),
      )}
      {lines.map((line, down) => (
        <text
          key={line}
          y={ROW * (rows.length + down) + 4}
          textAnchor="middle"
          fill={CAPTION_COLOUR}
        >
          {line}
        </text>
      ))}
    </g>
  );
}
