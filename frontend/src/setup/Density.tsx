import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";
import { api, type Schemas, unwrap } from "../api";
import { ErrorNotice, Loading, useWidth } from "../ui";
import { legible } from "./Histogram";
import { type Point, placeOfScaled } from "./outline";
import { useSetup } from "./useSetup";

const MARGIN = { left: 38, right: 10, top: 8, bottom: 38 };
const SHADES = ["#c6dcec", "#9cc5e0", "#6caad2", "#3b8dc2", "#0f72ae", "#0a568a", "#123a5c"];

export type Frame = {
  data: Schemas["Density"];
  /** The length of the plot's sides in pixels. */
  size: number;
  /** Where a pointer is, from 0 to 1 along each axis. */
  at: (event: { clientX: number; clientY: number; currentTarget: SVGElement }) => Point;
};
type Props = {
  asked: { x?: string; y?: string; gate?: string; sample?: string };
  children: (frame: Frame) => ReactNode;
};

/** Binned events on two columns, with whatever is drawn over them. */
export function Density({ asked, children }: Props) {
  const { study, files, recipe, inspection, query } = useSetup();
  const [ref, width] = useWidth();
  const { data, error } = useQuery({
    queryKey: ["density", study.id, files, asked, recipe],
    queryFn: ({ signal }) =>
      unwrap(
        api.POST("/api/studies/{study_id}/density", {
          params: { path: { study_id: study.id } },
          body: { x: null, y: null, gate: null, sample: null, ...asked, recipe },
          signal,
        }),
      ),
    // The inspection says which gates there are.
    enabled: !query.isPlaceholderData,
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
  });
  const size = Math.max(1, width - MARGIN.left - MARGIN.right);
  const height = size + MARGIN.top + MARGIN.bottom;
  const shades = useMemo(() => shadePaths(data?.counts ?? []), [data]);
  const name = (key: string) => inspection.panel.find((row) => row.key === key)?.name ?? key;
  const at: Frame["at"] = ({ clientX, clientY, currentTarget }) => {
    const { left, top } = (currentTarget.ownerSVGElement ?? currentTarget).getBoundingClientRect();
    return [(clientX - left - MARGIN.left) / size, 1 - (clientY - top - MARGIN.top) / size];
  };
  return (
    <div ref={ref} style={{ minHeight: height }}>
      <ErrorNotice error={error} />
      {!data && !error && <Loading height={height} />}
      {data && (
        <svg className="histogram density" {...{ width, height }}>
          <title>{`${name(data.y.column)} against ${name(data.x.column)}`}</title>
          <g transform={`translate(${MARGIN.left} ${MARGIN.top})`}>
            <g transform={`scale(${size / data.counts.length})`} shapeRendering="crispEdges">
              {shades.map((path, level) => (
                <path key={SHADES[level]} d={path} fill={SHADES[level]} />
              ))}
            </g>
            <rect className="axis" fill="none" width={size} height={size} />
            {(["x", "y"] as const).map((side) => (
              <g key={side} transform={`translate(0 ${size}) rotate(${side === "y" ? -90 : 0})`}>
                {legible(
                  data[`${side}_ticks`].map(({ position, label }) => ({
                    at: size * placeOfScaled(data[side], position),
                    label: label.replace(/,000,000$/, "M").replace(/,000$/, "k"),
                  })),
                ).map(({ at, label }) => (
                  <g key={label} transform={`translate(${at} 0)`}>
                    <path d={`M0 0V${side === "x" ? 4 : -4}`} className="axis" />
                    <text y={side === "x" ? 16 : -8}>{label}</text>
                  </g>
                ))}
                <text className="name" x={size / 2} y={side === "x" ? 33 : -25}>
                  {name(data[side].column)}
                </text>
              </g>
            ))}
            {children({ data, size, at })}
          </g>
        </svg>
      )}
    </div>
  );
}

/** A path of bins for each shade. Shades go by the logarithm, so that rare events show. */
function shadePaths(counts: number[][]): string[] {
  const top = Math.log(Math.max(2, ...counts.map((row) => Math.max(...row))) + 1);
  const paths = SHADES.map(() => "");
  counts.forEach((row, up) => {
    row.forEach((count, across) => {
      const level = Math.floor((SHADES.length * Math.log(count)) / top);
      if (count) paths[level] += `M${across} ${counts.length - up}h1v-1h-1z`;
    });
  });
  return paths;
}
