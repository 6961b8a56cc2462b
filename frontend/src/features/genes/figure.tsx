/** The canvas's picture as SVG, with its legend and caption. */
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { type Picture, pictureOf } from "../../charts/pictures";
import type { LegendKey } from "../../graph";
import { Legend, layOutLegend } from "../../graph/Legend";
import { FONT, INK } from "../../ui";
import { type Frame, LABEL_SIZE, marksOf, type Scene } from "./marks";

type Props = { scene: Scene; frame: Frame; caption: string };

const tenths = (pixels: number) => Math.round(10 * pixels) / 10;

function Figure({ scene, frame, caption }: Props) {
  const { genes, regulators } = scene.overview;
  const { width, height } = frame;
  const marks = marksOf({ ...scene, chosen: [] }, frame);
  const places = marks.places.map((place) => place.map(tenths));
  const [{ strokes, dots }] = marks.layers;
  const keys: LegendKey[] = scene.strokes.map(({ label, colour }) => ({ label, colour }));
  if (regulators.length) keys.push({ label: "Regulator", colour: INK, shape: "square" });
  const legend = layOutLegend(keys, caption, width);
  return (
    <svg
      role="img"
      aria-label="Network"
      viewBox={`0 0 ${width} ${height + legend.height}`}
      fontFamily={FONT}
    >
      <rect width="100%" height="100%" fill="white" />
      {strokes.map(({ lines, colour, opacity, width }) => (
        <g
          key={`${colour} ${opacity} ${width}`}
          stroke={colour}
          strokeOpacity={opacity}
          strokeWidth={width}
        >
          {lines.map(({ source, target }) => (
            <path
              key={`${source} ${target}`}
              data-edge={`${genes[source]}|${genes[target]}`}
              d={`M${places[source]}L${places[target]}`}
            />
          ))}
        </g>
      ))}
      {dots.map(({ gene, radius, colour, square }) => (
        <rect
          key={gene}
          x={tenths(places[gene][0] - radius)}
          y={tenths(places[gene][1] - radius)}
          width={tenths(2 * radius)}
          height={tenths(2 * radius)}
          rx={square ? 0 : tenths(radius)}
          fill={colour}
        />
      ))}
      <g fontSize={LABEL_SIZE} textAnchor="middle" fill={INK} stroke="white" strokeWidth={3}>
        {marks.labels.map(({ name, x, y, weight }) => (
          <text key={name} x={tenths(x)} y={tenths(y)} fontWeight={weight} paintOrder="stroke">
            {name}
          </text>
        ))}
      </g>
      {/* A zoomed network runs on beneath the legend. */}
      <rect y={height} width="100%" height={legend.height} fill="white" />
      <g transform={`translate(${width / 2} 0)`}>
        <Legend {...legend} top={height} />
      </g>
    </svg>
  );
}

export function figureOf(props: Props): Picture {
  const holder = document.createElement("div");
  const root = createRoot(holder);
  flushSync(() => root.render(<Figure {...props} />));
  const picture = pictureOf(holder.firstChild as SVGSVGElement);
  root.unmount();
  return picture;
}
