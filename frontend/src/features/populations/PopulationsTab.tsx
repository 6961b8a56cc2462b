import { useMemo, useRef } from "react";
import { PictureButtons } from "../../charts/PictureButtons";
import { type Picture, pictureOf } from "../../charts/pictures";
import { Graph } from "../../graph";
import {
  lineOf,
  type OwnNetwork,
  POPULATION,
  ruleOf,
  select,
  TAB,
  unsettledWarning,
  usePlacement,
  usePopulations,
  useResult,
  useSelection,
  useShown,
} from "../../result";
import { setView } from "../../state/address";
import { Card, count, Loading } from "../../ui";
import "./populations.css";

const COLUMNS = 3;

/** Small multiples, all on the reader's layout. */
export default function PopulationsTab() {
  const { each } = usePopulations();
  const rule = ruleOf(useResult().network, useShown());
  const grid = useRef<HTMLDivElement>(null);
  if (!each.length) return <Loading label="Drawing each population" />;
  const picture = () =>
    tiled(
      [...(grid.current?.querySelectorAll<SVGSVGElement>(".graph > svg") ?? [])].map(pictureOf),
    );
  return (
    <Card
      title="Each population’s own network"
      description={`${rule}. Blue is positive and orange negative. A small population may miss a link for want of cells: click the link to see its interval in each.`}
      actions={<PictureButtons title="Each population" picture={picture} />}
    >
      <div ref={grid} className="small-multiples">
        {each.map((own) => (
          <Small key={own.name} {...own} />
        ))}
      </div>
    </Card>
  );
}

function Small({ name, network, shown }: OwnNetwork) {
  const sizes = `${count(shown.lines.length, "edge")}, ${count(network.cells, "cell")}`;
  function open() {
    setView(POPULATION, name);
    setView(TAB, "network");
  }
  return (
    <div>
      <button type="button" className="text-button" title="Open this network" onClick={open}>
        {name}
      </button>
      <Graph
        label={`Network of ${name}`}
        {...usePlacement()}
        lines={useMemo(() => shown.lines.map(lineOf), [shown])}
        height={Math.max(260, 9 * network.markers.length)}
        caption={`${name}: ${sizes}.${unsettledWarning(network)}`}
        selection={useSelection()}
        onSelect={select}
      />
    </div>
  );
}

function tiled(pictures: Picture[]): Picture {
  const across = Math.max(...pictures.map(({ width }) => width));
  const down = Math.max(...pictures.map(({ height }) => height));
  const width = across * Math.min(COLUMNS, pictures.length);
  const height = down * Math.ceil(pictures.length / COLUMNS);
  const tiles = pictures.map(
    ({ svg }, at) =>
      `<g transform="translate(${across * (at % COLUMNS)} ${down * Math.floor(at / COLUMNS)})">${svg}</g>`,
  );
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"><rect width="100%" height="100%" fill="white"/>${tiles.join("")}</svg>`;
  return { svg, width, height };
}
