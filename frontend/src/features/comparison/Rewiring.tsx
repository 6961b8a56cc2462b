import { useMemo } from "react";
import { Chart, type Figure } from "../../charts/Chart";
import {
  applyThresholds,
  COMPARISON,
  type Pair,
  POPULATION,
  pairCode,
  select,
  useResult,
  useThresholds,
} from "../../result";
import { setView } from "../../state/address";
import { Card, count, decimal, Empty, NEGATIVE, POSITIVE, percent, shortened } from "../../ui";
import { groupBy } from "../../ui/groupBy";
import { changeOf } from "./kinds";
import { belongsTo, type Compared } from "./useCompared";

const MOST_LINKS = 30;
const FADED = 0.2;

type Column = { name: string; holds: (row: Pair) => boolean };

const asText = (name: string) =>
  shortened(name).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("%{", "&#37;{");

/** On lines of about 14 letters, so that neighbours do not touch. */
const asHeading = (name: string) =>
  name.length > 14 ? asText(name).replace(/(.{1,13}[ -])(?=.{7})/g, "$1<br>") : asText(name);

/** The links that changed, by population or, where there is only one, by comparison. */
export function Rewiring({ compared, all }: { compared: Compared; all: Compared[] }) {
  const { whole } = useResult();
  const thresholds = useThresholds();
  const byPopulation = whole.own_networks.length > 0;
  const { columns, links, changes } = useMemo(() => {
    const columns: Column[] = byPopulation
      ? whole.own_networks.map((name) => ({
          name,
          holds: (row) => changeOf(row).population === name && belongsTo(row, compared),
        }))
      : all.map((one) => ({ name: one.sides[1], holds: (row) => belongsTo(row, one) }));
    const rows = applyThresholds(whole, thresholds).rows.filter(
      (row) => !byPopulation || belongsTo(row, compared),
    );
    const links = [...groupBy(rows, (row) => pairCode(row.source, row.target)).values()]
      .filter(([surest]) => surest.shown)
      .map((own) => columns.map(({ holds }) => own.find(holds)));
    return { columns, links, changes: rows.filter((row) => row.shown).length };
  }, [whole, thresholds, compared, all, byPopulation]);
  const figure = useMemo(() => {
    const title = byPopulation ? `Change in strength ${compared.name}` : "Change in strength";
    return heatmap(title, links, columns, whole.markers, compared.levels_figure);
  }, [links, columns, whole, compared, byPopulation]);
  const listed = links.length > MOST_LINKS ? `; the ${MOST_LINKS} surest links are listed` : "";
  return (
    <Card
      title={byPopulation ? "Rewiring: which links changed, and where" : "Rewiring, by comparison"}
      description={
        links.length > 0 &&
        `${count(changes, "change")} in ${count(links.length, "link")}${listed}. Pale cells are not selected. Click a cell for its network and its replicates.`
      }
    >
      {links.length ? (
        <Chart
          figure={figure}
          onPoint={({ x, y }) => {
            const row = links[y as number][x as number];
            if (!row) return;
            if (byPopulation) setView(POPULATION, changeOf(row).population);
            else setView(COMPARISON, String(row.edge.extras.comparison));
            select([whole.markers[row.source], whole.markers[row.target]]);
            if (byPopulation) scrollTo(0, 0);
          }}
        />
      ) : (
        <Empty title="No change in a link passes these thresholds" />
      )}
    </Card>
  );
}

function heatmap(
  title: string,
  every: (Pair | undefined)[][],
  columns: Column[],
  markers: string[],
  style: Figure,
): Figure {
  const links = every.slice(0, MOST_LINKS);
  const sizes = links.flat().map((row) => (row?.shown ? Math.abs(row.strength ?? 0) : 0));
  const reach = Math.max(0.2, ...sizes);
  const cells = (shown: boolean, content: (row: Pair) => unknown, blank: unknown) =>
    links.map((own) => own.map((row) => (row?.shown === shown ? content(row) : blank)));
  const hint = (row: Pair) => {
    const { before, after } = changeOf(row);
    return `${decimal(before)} → ${decimal(after)}, ${percent(row.sure ?? 0)} sure`;
  };
  const trace = (shown: boolean) => ({
    type: "heatmap",
    z: cells(shown, (row) => row.strength, null),
    text: cells(shown, (row) => (shown ? decimal(row.strength ?? 0) : ""), ""),
    hovertext: cells(shown, hint, ""),
    texttemplate: "%{text}",
    hoverinfo: "text",
    hoverongaps: false,
    colorscale: [NEGATIVE, "#FFFFFF", POSITIVE].map((colour, at) => [at / 2, colour]),
    zmin: -reach,
    zmax: reach,
    xgap: 2,
    ygap: 2,
    opacity: shown ? 1 : FADED,
    showscale: shown,
    colorbar: { thickness: 10, lenmode: "pixels", len: 80, outlinewidth: 0 },
  });
  const axis = (ticktext: string[]) => ({
    tickvals: [...ticktext.keys()],
    ticktext,
    automargin: true,
    showgrid: false,
    zeroline: false,
  });
  const names = links.map((own) => {
    const { source, target } = own.find(Boolean) as Pair;
    return `${asText(markers[source])} – ${asText(markers[target])}`;
  });
  return {
    title,
    data: [trace(false), trace(true)],
    layout: {
      ...style.layout,
      xaxis: { ...axis(columns.map(({ name }) => asHeading(name))), side: "top" },
      yaxis: { ...axis(names), autorange: "reversed" },
      margin: { l: 48, r: 12, t: 30, b: 8 },
      height: Math.max(115, (columns.length <= 6 ? 50 : 130) + 22 * links.length),
    },
  };
}
