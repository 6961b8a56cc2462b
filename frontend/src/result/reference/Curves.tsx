import type { Ref } from "react";
import { Legend, layOutLegend } from "../../graph/Legend";
import type { Point } from "../../state/viewKey";
import { decimal, FONT, GRID, INK, MUTED, useWidth } from "../../ui";
import type { Scoring } from "./scoring";

export type Series = Scoring & { id: string; title: string; colour: string };

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const MARGIN = { left: 58, right: 18, top: 14, bottom: 54 };

/** Drawn here, not by Plotly, so that it follows the sliders within a frame. */
export function Curves({ series, ref }: { series: Series[]; ref: Ref<SVGSVGElement> }) {
  const [holder, room] = useWidth();
  const width = Math.max(320, Math.min(720, room));
  const bottom = MARGIN.top + Math.min(340, 0.65 * width);
  const x = (recall: number) => MARGIN.left + recall * (width - MARGIN.left - MARGIN.right);
  const y = (precision: number) => bottom - precision * (bottom - MARGIN.top);
  const steps = (curve: Point[]) =>
    `M${x(0)} ${y(curve[0]?.[1] ?? 0)}` +
    curve
      .map(([recall, precision]) => `V${y(precision).toFixed(1)}H${x(recall).toFixed(1)}`)
      .join("");

  const legend = layOutLegend(
    [
      ...series.map(({ title, colour, averagePrecision }) => ({
        label: `${title}, AP ${decimal(averagePrecision)}`,
        colour,
      })),
      { label: "Chance", colour: MUTED, strength: 0.15, dashed: true },
      { label: "Edges shown", colour: INK, shape: "circle" },
    ],
    "",
    width,
  );
  const height = bottom + MARGIN.bottom + legend.height;

  return (
    <div ref={holder} className="graph">
      <svg
        ref={ref}
        role="img"
        aria-label="Precision against recall"
        viewBox={`0 0 ${width} ${Math.round(height)}`}
        style={{ maxWidth: width }}
        fontFamily={FONT}
        fontSize={12}
        fill={INK}
      >
        <rect width="100%" height="100%" fill="white" />
        {TICKS.map((tick) => (
          <g key={tick}>
            <path d={`M${x(0)} ${y(tick)}H${x(1)}M${x(tick)} ${y(0)}V${y(1)}`} stroke={GRID} />
            <text x={x(0) - 8} y={y(tick) + 4} textAnchor="end">
              {tick}
            </text>
            <text x={x(tick)} y={bottom + 18} textAnchor="middle">
              {tick}
            </text>
          </g>
        ))}
        <text x={x(0.5)} y={bottom + 40} textAnchor="middle">
          Share of the reference found (recall)
        </text>
        <text transform={`translate(14 ${y(0.5)}) rotate(-90)`} textAnchor="middle">
          Share of edges that match (precision)
        </text>
        {[...new Set(series.map(({ chance }) => chance))].map((chance) => (
          <path
            key={chance}
            d={`M${x(0)} ${y(chance)}H${x(1)}`}
            stroke={MUTED}
            strokeDasharray="5 4"
          />
        ))}
        {series.toReversed().map(({ id, curve, colour }) => (
          <path
            key={id}
            data-curve={id}
            d={steps(curve)}
            fill="none"
            stroke={colour}
            strokeWidth={2}
          />
        ))}
        {series
          .toReversed()
          .map(
            ({ id, current, colour }) =>
              current && (
                <circle
                  key={id}
                  data-current={id}
                  cx={x(current[0])}
                  cy={y(current[1])}
                  r={6}
                  fill={colour}
                  stroke="white"
                  strokeWidth={2}
                />
              ),
          )}
        <g transform={`translate(${width / 2} 0)`}>
          <Legend {...legend} top={bottom + MARGIN.bottom} />
        </g>
      </svg>
    </div>
  );
}
