import { type AnalysisAnswer, useView } from "../../api";
import { select, useResult, useSelection, useShown } from "../../result";
import { byName, count, Loaded } from "../../ui";
import { GeneSearch } from "./GeneSearch";
import { degreesOf, type Link, linksOf, neighboursOf, type Overview } from "./links";
import { OnRequest } from "./OnRequest";
import { RegulatorOffer } from "./RegulatorOffer";
import { Star } from "./Star";

const MOST_ALONE = 70;
const MOST_SIDE_BY_SIDE = 40;
const FILLED_UP_TO = 12;

export default function NeighbourhoodTab() {
  return (
    <Loaded query={useView("overview")} label="Loading the network">
      {(overview) => <Around overview={overview} />}
    </Loaded>
  );
}

function bestLinked(overview: Overview, lines: Link[]): number {
  const degrees = degreesOf(lines, overview.genes.length);
  const among = overview.regulators.length ? overview.regulators : [...degrees.keys()];
  return among.reduce((best, gene) => (degrees[gene] > degrees[best] ? gene : best));
}

function inNameOrder({ genes }: Overview, indices: number[]): number[] {
  return indices.toSorted((a, b) => byName(genes[a], genes[b]));
}

function Around({ overview }: { overview: Overview }) {
  const { network } = useResult();
  const { lines } = useShown();
  const [name] = useSelection();
  const gene = name ? overview.genes.indexOf(name) : bestLinked(overview, lines);
  const neighbours = neighboursOf(lines, gene);
  const partners = useView("neighbourhood", { gene: overview.genes[gene] }).data?.partners ?? [];
  const runnersUp = partners
    .map(({ gene: other, known }) => ({ gene: overview.genes.indexOf(other), known }))
    .filter((other) => !neighbours.some((linked) => linked.gene === other.gene))
    .slice(0, Math.max(0, FILLED_UP_TO - neighbours.length));
  const strongest = [...neighbours, ...runnersUp].slice(0, MOST_ALONE).map((other) => other.gene);
  const here = new URLSearchParams({ tab: "neighbourhood", pick: overview.genes[gene] });
  return (
    <>
      <RegulatorOffer overview={overview} view={here.toString()} />
      <div className="row spread">
        <h2>The neighbours of {overview.genes[gene]}</h2>
        <div className="row">
          {overview.regulators.length > 0 && <RegulatorChoice {...{ overview, gene }} />}
          <GeneSearch label="Find a gene" onPick={(found) => select([found])} />
        </div>
      </div>
      <Star
        own
        title={`This fit: ${network.title}`}
        {...{ overview, gene, neighbours, runnersUp }}
        ring={inNameOrder(overview, strongest)}
        height={Math.min(500, 340 + 6 * strongest.length)}
      />
      <OnRequest
        name="methods"
        title="The same gene in every method"
        sentence="Edgewise fits each method to this table, at equal numbers of edges."
        action="Compare the methods"
      >
        {(methods) => <SideBySide {...{ overview, gene, methods }} />}
      </OnRequest>
    </>
  );
}

function RegulatorChoice({ overview, gene }: { overview: Overview; gene: number }) {
  const { reference } = useResult().network;
  const { genes, regulators } = overview;
  const { lines } = useShown();
  const found = degreesOf(lines, genes.length);
  const known = degreesOf(
    lines.filter((line) => line.known),
    genes.length,
  );
  return (
    <select
      aria-label="Choose a regulator"
      value={regulators.includes(gene) ? genes[gene] : ""}
      onChange={({ target }) => select([target.value])}
    >
      <option value="" disabled>
        Choose a regulator
      </option>
      {inNameOrder(overview, regulators).map((one) => (
        <option key={one} value={genes[one]}>
          {genes[one]}: {count(found[one], "link")}
          {reference && `, ${known[one]} in the reference`}
        </option>
      ))}
    </select>
  );
}

type SideProps = { overview: Overview; gene: number; methods: AnalysisAnswer<"methods"> };

function SideBySide({ overview, gene, methods }: SideProps) {
  const found = methods.curves.map((curve) => neighboursOf(linksOf(curve), gene));
  // Taking each method's strongest in turn keeps one with a large hub from filling the circle.
  const inTurn = found
    .flatMap((neighbours) => neighbours.map((neighbour, rank) => [rank, neighbour.gene]))
    .sort((a, b) => a[0] - b[0])
    .map(([, other]) => other);
  const ring = inNameOrder(overview, [...new Set(inTurn)].slice(0, MOST_SIDE_BY_SIDE));
  return (
    <>
      <div>
        <h2>In each method</h2>
        <p className="muted small">
          Each network has about {count(methods.side_by_side_edges, "edge")} in all, and a gene has
          the same place in every circle.
        </p>
      </div>
      <div className="columns side-by-side">
        {methods.curves.map(({ title }, at) => (
          <Star
            key={title}
            {...{ title, overview, gene, ring }}
            neighbours={found[at]}
            height={330}
          />
        ))}
      </div>
    </>
  );
}
