import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { api, type Schemas, unwrap } from "../../api";
import { ErrorNotice, grouped, Loading, Segmented } from "../../ui";
import { groupBy } from "../../ui/groupBy";
import { useSetup } from "../useSetup";
import { type CellType, edited, PALE } from "./edits";
import { SHADES, shade } from "./shades";

type Mapped = Schemas["CellMap"];
type Bin = Schemas["MapBin"];
type Colouring = "population" | "sample" | "marker";

const SIDE = 340;
const COLOURINGS = [
  { value: "population", label: "Population" },
  { value: "sample", label: "Sample" },
  { value: "marker", label: "Marker" },
] as const;

/** The map takes seconds of the server's time, so it is asked for only while it is in sight. */
function useMap() {
  const { study, files, recipe, inspection, query } = useSetup();
  const ref = useRef<HTMLElement>(null);
  const [inSight, setInSight] = useState(false);
  useEffect(() => {
    const watcher = new IntersectionObserver((seen) => setInSight(!!seen.at(-1)?.isIntersecting));
    if (ref.current) watcher.observe(ref.current);
    return () => watcher.disconnect();
  }, []);
  const edits = recipe.population_edits;
  // Names and ticks change only its colours.
  const splits = edited(edits, Object.keys(edits), { name: null, leave_out: false });
  const asked = useQuery({
    queryKey: ["map", study.id, files, { ...recipe, population_edits: splits }],
    queryFn: () =>
      unwrap(
        api.POST("/api/studies/{study_id}/map", {
          params: { path: { study_id: study.id } },
          body: recipe,
        }),
      ),
    enabled: inSight && inspection.ready && !query.isPlaceholderData,
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
  });
  return [ref, asked] as const;
}

export function CellMap({ types, pointed }: { types: CellType[]; pointed?: string }) {
  const [ref, { data, error, isPlaceholderData }] = useMap();
  const [by, setBy] = useState<Colouring>("population");
  const [picked, setPicked] = useState<string>();
  const sets = data ? sampleSets(data) : new Map<string, number[]>();
  const choices = { population: [], sample: [...sets.keys()], marker: data?.markers ?? [] }[by];
  const chosen = choices.find((name) => name === picked) ?? choices[0];
  const owners = new Map(types.flatMap((type) => type.rows.map(({ key }) => [key, type])));
  const typeOf = ({ population }: Bin) => owners.get(population ?? "");

  function colouring(map: Mapped): (bin: Bin) => string {
    if (by === "population") return (bin) => typeOf(bin)?.colour ?? PALE;
    if (by === "marker") return ({ levels }) => shade(levels[map.markers.indexOf(chosen)] / 100);
    const own = (bin: Bin) => sum((sets.get(chosen) ?? []).map((at) => bin.samples[at] ?? 0));
    const all = (bin: Bin) => sum(Object.values(bin.samples));
    const usual = sum(map.bins.map(own)) / sum(map.bins.map(all));
    // Its usual share of a bin lies in the middle of the scale.
    return (bin) => {
      const [inside, outside] = [own(bin) * (1 - usual), (all(bin) - own(bin)) * usual];
      return shade(inside / (inside + outside) || 0);
    };
  }

  const islands = [...groupBy(data?.bins ?? [], typeOf)];
  const colourOf = data && colouring(data);
  return (
    <figure ref={ref} className="stack tight cell-map" aria-busy={isPlaceholderData}>
      <Segmented
        label="Colour the map by"
        value={by}
        options={COLOURINGS.filter(({ value }) => value !== "sample" || sets.size > 1)}
        onChange={setBy}
      />
      <ErrorNotice error={error} />
      {!data && !error && <Loading label="Drawing the map. You need not wait." height={SIDE} />}
      {data && colourOf && (
        <svg role="img" aria-label="Map of the cells" viewBox={`-14 -14 ${SIDE + 28} ${SIDE + 28}`}>
          {islands.map(([type, bins]) => (
            <g key={type?.name ?? ""} opacity={pointed && pointed !== type?.name ? 0.2 : 1}>
              <title>{type?.name ?? "No population"}</title>
              {[...groupBy(bins, colourOf)].map(([fill, own]) => (
                <path key={fill} fill={fill} d={hexagons(own, data.width)} />
              ))}
            </g>
          ))}
        </svg>
      )}
      {data && (
        <figcaption className="row spread muted small">
          {chosen === undefined ? (
            `t-SNE of ${grouped(data.cells)} cells. Similar cells lie close.`
          ) : (
            <>
              <select
                aria-label={by === "marker" ? "Marker on the map" : "Sample on the map"}
                value={chosen}
                onChange={({ target }) => setPicked(target.value)}
              >
                {choices.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
              <span className="scale">
                {by === "marker" ? "dim" : "rarer"}
                <span style={{ background: `linear-gradient(to right, ${SHADES.join()})` }} />
                {by === "marker" ? "bright" : "commoner"}
              </span>
            </>
          )}
        </figcaption>
      )}
    </figure>
  );
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Each condition of several samples, then each sample, with their places in the map's list. */
function sampleSets({ samples, conditions }: Mapped): Map<string, number[]> {
  const shared = [...groupBy(samples.keys(), (at) => conditions[at])].filter(
    ([name, own]) => name && own.length > 1 && own.length < samples.length,
  );
  return new Map([
    ...shared.map(([name, own]) => [`All of ${name}`, own] as [string, number[]]),
    ...samples.map((name, at) => [name, [at]] as [string, number[]]),
  ]);
}

function hexagons(bins: Bin[], width: number): string {
  const across = 0.47 * width * SIDE;
  const up = across / Math.sqrt(3);
  const outline = `l${across} ${up}v${2 * up}l${-across} ${up}l${-across} ${-up}v${-2 * up}z`;
  return bins.map(({ x, y }) => `M${x * SIDE} ${y * SIDE - 2 * up}${outline}`).join("");
}
