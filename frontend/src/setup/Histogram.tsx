import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type PointerEvent, useState } from "react";
import { api, type Schemas, unwrap } from "../api";
import { ErrorNotice, GRID, INK, Loading, POSITIVE, useWidth } from "../ui";
import { rounded } from "./inputs";
import { type Recipe, useSetup } from "./useSetup";

const HEIGHT = 170;
const BASE = HEIGHT - 24;
const MARGIN = 14;

export type Range = Recipe["ranges"][string];
type Props = { column: string; name: string; onRange?: (range: Range) => void };

/** A column on its transformed scale. With `onRange`, dragging across it sets a gate. */
export function Histogram(props: Props) {
  const { study, files, recipe, inspection } = useSetup();
  const [ref, width] = useWidth();
  const { data, error } = useQuery({
    queryKey: ["histogram", study.id, files, props.column, recipe],
    queryFn: ({ signal }) =>
      unwrap(
        api.POST("/api/studies/{study_id}/histogram", {
          params: { path: { study_id: study.id } },
          body: { column: props.column, recipe },
          signal,
        }),
      ),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
  });
  return (
    <div ref={ref} style={{ minHeight: HEIGHT }}>
      {inspection.ready ? (
        <ErrorNotice error={error} />
      ) : (
        error && <p className="placeholder small">Shown once the error above is mended.</p>
      )}
      {data ? <Bars {...props} {...{ data, width }} /> : !error && <Loading height={HEIGHT} />}
    </div>
  );
}

function Bars({
  data,
  width,
  name,
  column,
  onRange,
}: Props & { data: Schemas["Histogram"]; width: number }) {
  const [drag, setDrag] = useState<[number, number]>();
  const { edges, linear_edges, counts, kept, ticks } = data;
  const bins = counts.length;
  const step = Math.max(0, width - 2 * MARGIN) / bins;
  const x = (edge: number) => MARGIN + edge * step;
  // A spike at zero would flatten everything else, so it is cut off.
  const [tallest, second] = counts.toSorted((a, b) => b - a);
  const top = Math.min(tallest, 3 * second || tallest);
  const outline = (heights: number[]) => {
    const y = (height: number) => BASE - (BASE - 6) * Math.min(1, height / top);
    return `M${x(0)} ${BASE}${heights.map((n, bin) => `V${y(n)}H${x(bin + 1)}`).join("")}V${BASE}`;
  };
  const edgeAt = ({ clientX, currentTarget }: PointerEvent) => {
    const edge = (clientX - currentTarget.getBoundingClientRect().left - MARGIN) / step;
    return Math.min(bins, Math.max(0, Math.round(edge)));
  };
  const [from, to] = drag?.toSorted((a, b) => a - b) ?? [0, 0];
  const dragging = onRange && {
    onPointerDown(event: PointerEvent) {
      event.currentTarget.setPointerCapture(event.pointerId);
      setDrag([edgeAt(event), edgeAt(event)]);
    },
    onPointerMove: (event: PointerEvent) => drag && setDrag([drag[0], edgeAt(event)]),
    onPointerCancel: () => setDrag(undefined),
    onPointerUp() {
      setDrag(undefined);
      // The end bins hold all values beyond them, so reaching an end leaves that side open.
      const bound = (edge: number) => (edge % bins ? rounded(linear_edges[edge], 4) : null);
      if (to > from && data.column === column) onRange({ low: bound(from), high: bound(to) });
    },
  };
  return (
    <svg
      className={`histogram ${onRange ? "gating" : ""}`}
      role="img"
      aria-label={`Histogram of ${name}`}
      data-column={data.column}
      data-cofactor={data.cofactor}
      width={width}
      height={HEIGHT}
      {...dragging}
    >
      <path d={outline(counts)} fill={GRID} />
      <path d={outline(kept)} fill={POSITIVE} fillOpacity={0.75} />
      {drag && (
        <rect x={x(from)} width={(to - from) * step} height={BASE} fill={INK} opacity={0.14} />
      )}
      <path d={`M${x(0)} ${BASE + 0.5}H${x(bins)}`} className="axis" />
      {legible(
        ticks.map(({ position, label }) => ({
          at: x((bins * (position - edges[0])) / (edges[bins] - edges[0])),
          label,
        })),
      ).map(({ at, label }) => (
        <g key={label} transform={`translate(${at} ${BASE})`}>
          <path d="M0 0V5" className="axis" />
          <text y={18}>{label}</text>
        </g>
      ))}
    </svg>
  );
}

type Tick = { at: number; label: string };

/** Without the labels that would touch a shorter, and so rounder, one. */
export function legible(ticks: Tick[]): Tick[] {
  const apart = (a: Tick, b: Tick) =>
    Math.abs(a.at - b.at) > 3.4 * (a.label.length + b.label.length) + 6;
  const shown: Tick[] = [];
  for (const tick of ticks.toSorted((a, b) => a.label.length - b.label.length)) {
    if (shown.every((other) => apart(tick, other))) shown.push(tick);
  }
  return shown;
}
