import { lazy, Suspense } from "react";
import { Loading } from "../ui";

/** The shape of edgewise.views.figures.Figure. */
export type Figure = {
  title: string;
  data: Record<string, unknown>[];
  layout: Record<string, unknown>;
};

/** The `meta` of a trace that saved pictures leave out. */
export const SCREEN_ONLY = "screen only";

export type ChartPoint = { x: unknown; y: unknown; customdata: unknown; curveNumber: number };

export type ChartProps = {
  figure: Figure;
  onPoint?: (point: ChartPoint) => void;
  /** A range dragged out along x; the figure needs `dragmode: "select"`. */
  onRange?: (range: [number, number]) => void;
};

const Plot = lazy(() => import("./Plot"));

/** A Plotly figure with its title and download buttons. Plotly loads on first use. */
export function Chart(props: ChartProps) {
  const height = Number(props.figure.layout.height ?? 320);
  return (
    <Suspense fallback={<Loading height={height} />}>
      <Plot {...props} height={height} />
    </Suspense>
  );
}
