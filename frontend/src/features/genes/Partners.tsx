import { useView, type ViewAnswer } from "../../api";
import { type MarkerProps, type Pair, useResult, useShown } from "../../result";
import { Badge, byName, count, Disclosure, decimal, percent } from "../../ui";
import { GeneButton } from "./GeneButton";
import "./genes.css";

type Partner = Omit<
  ViewAnswer<"neighbourhood">["partners"][number],
  "selected" | "lower" | "upper"
>;

const RUNNERS_UP = 10;

/** From the edge table on screen. The view adds the pairs that a wide one leaves out. */
function usePartners(marker: string) {
  const { markers } = useResult().network;
  const { lines, pairs } = useShown();
  const { partners = [], missed = [] } = useView("neighbourhood", { gene: marker }).data ?? {};
  const gene = markers.indexOf(marker);
  const among = (rows: Pair[]) =>
    rows
      .filter(({ source, target }) => source === gene || target === gene)
      .map(
        ({ source, target, arrow, known, sure, strength, edge }): Partner => ({
          gene: markers[source + target - gene],
          arrow: arrow ? (source === gene ? "to" : "from") : null,
          known,
          probability: sure,
          strength,
          confidence: (edge.extras.confidence as number | undefined) ?? null,
        }),
      );
  const linked = among(lines);
  const names = new Set(linked.map((partner) => partner.gene));
  const others = [...among(pairs.filter(({ score }) => score > 0)), ...partners]
    .filter((partner) => !names.has(partner.gene))
    .filter((partner, at, all) => all.findIndex((one) => one.gene === partner.gene) === at);
  const expected = [...missed, ...partners.filter(({ known }) => known).map((one) => one.gene)];
  return {
    linked,
    others: others.slice(0, RUNNERS_UP),
    missed: [...new Set(expected)].filter((name) => !names.has(name)).sort(byName),
  };
}

export default function Partners({ marker }: MarkerProps) {
  const { regulators } = useResult().network.options as { regulators?: string[] };
  const { linked, others, missed } = usePartners(marker);
  // Given regulators, a link may pass through any other gene.
  const noun = regulators?.length ? "link" : "direct link";
  return (
    <section className="stack tight" aria-label="Partners">
      <h3>
        {marker} has {count(linked.length, noun)}
      </h3>
      {linked.length > 0 && <PartnerTable marker={marker} partners={linked} />}
      {others.length > 0 && (
        <Disclosure summary="Runners-up">
          <PartnerTable marker={marker} partners={others} />
        </Disclosure>
      )}
      {missed.length > 0 && (
        <Disclosure summary={`${count(missed.length, "link")} of the reference not shown`}>
          <p className="gene-list">
            {missed.map((gene) => (
              <GeneButton key={gene} gene={gene} from={marker} />
            ))}
          </p>
        </Disclosure>
      )}
    </section>
  );
}

function PartnerTable({ marker, partners }: { marker: string; partners: Partner[] }) {
  const { title } = useResult().network;
  const sure = partners[0].probability !== null;
  const resampled = partners[0].confidence !== null;
  return (
    <table className="table" aria-label={`Partners of ${marker} by ${title}`}>
      <thead>
        <tr>
          <th>Gene</th>
          {sure && <th className="number">How sure</th>}
          {resampled && <th className="number">In resamples</th>}
          <th className="number">Strength</th>
        </tr>
      </thead>
      <tbody>
        {partners.map(({ gene, arrow, known, probability, confidence, strength }) => (
          <tr key={gene}>
            <td>
              {arrow && `${arrow} `}
              <GeneButton gene={gene} from={marker} /> {known && <Badge>reference</Badge>}
            </td>
            {sure && <td className="number">{percent(probability ?? 0)}</td>}
            {resampled && <td className="number">{Math.round(100 * (confidence ?? 0))}%</td>}
            <td className="number">{strength === null ? "" : decimal(strength)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
