import { useMemo } from "react";
import { type GraphLine, type GraphNode, type LegendKey, UNDERLAY } from "../../graph";
import { GraphCard, select, useResult } from "../../result";
import { count, decimal, GRID, INK, MUTED, NEGATIVE, POSITIVE, signColour } from "../../ui";
import type { Neighbour, Overview } from "./links";

type Props = {
  title: string;
  overview: Overview;
  gene: number;
  neighbours: Neighbour[];
  /** Pairs that the model did not select, drawn dashed. */
  runnersUp?: Pick<Neighbour, "gene" | "known">[];
  /** The genes round the circle. Those that are not neighbours are drawn pale. */
  ring: number[];
  height: number;
  /** The links are this fit's own, which gets the legend. */
  own?: boolean;
};

const NONE: Neighbour[] = [];
const CENTRE_NAMED_UP_TO = 16;

/** A gene in the middle, and its neighbours round it. */
export function Star({
  title,
  overview,
  gene,
  neighbours,
  runnersUp = NONE,
  ring,
  height,
  own,
}: Props) {
  const { reference } = useResult().network;
  const drawing = useMemo(() => {
    const linked = new Set(neighbours.map((neighbour) => neighbour.gene));
    const node = (index: number, at: GraphNode["at"]): GraphNode => ({
      name: overview.genes[index],
      at,
      shape: overview.regulators.includes(index) ? "square" : "circle",
      marked: index === gene || (linked.has(index) && overview.regulators.includes(index)),
      unlabelled: index === gene && ring.length > CENTRE_NAMED_UP_TO,
      colour: index === gene || linked.has(index) ? INK : GRID,
    });
    // No spoke runs to the right, where the middle gene's name stands.
    const turn = (place: number) => Math.PI * (0.5 + (2 * place + 1) / ring.length);
    const nodes = ring.map((other, at) => node(other, [Math.sin(turn(at)), -Math.cos(turn(at))]));
    const drawn = neighbours.filter((neighbour) => ring.includes(neighbour.gene));
    const lines = drawn.map(({ gene: other, strength, link }): GraphLine => {
      const ends = [ring.length, ring.indexOf(other)];
      const { arrow } = link;
      const [source, target] = arrow && link.target === gene ? ends.reverse() : ends;
      // A lasso shrinks every strength to a few hundredths, so the strongest sets the scale.
      const look = { strength: (0.4 * strength) / (drawn[0].strength || 1), sure: link.sure };
      const hint = `strength ${decimal(strength)}`;
      return { source, target, arrow, ...look, hint, colour: signColour(strength) };
    });
    const dashed = runnersUp.map(
      ({ gene: other }): GraphLine => ({
        source: ring.length,
        target: ring.indexOf(other),
        strength: 0,
        sure: 0.6,
        dashed: true,
        hint: "not selected",
        colour: MUTED,
      }),
    );
    const underlay = [...drawn, ...runnersUp]
      .filter(({ known }) => known)
      .map((neighbour) => [ring.length, ring.indexOf(neighbour.gene)]);
    return { nodes: [...nodes, node(gene, [0, 0])], lines: [...lines, ...dashed], underlay };
  }, [overview, gene, neighbours, runnersUp, ring]);

  const legend: LegendKey[] = [
    { label: "Positive", colour: POSITIVE },
    { label: "Negative", colour: NEGATIVE },
  ];
  if (runnersUp.length)
    legend.push({ label: "Runner-up", colour: MUTED, strength: 0, sure: 0.6, dashed: true });
  if (overview.regulators.length) legend.push({ label: "Regulator", colour: INK, shape: "square" });
  if (reference) legend.push({ label: "Reference", colour: UNDERLAY, shape: "underlay" });
  const hidden = neighbours.length + runnersUp.length - drawing.lines.length;
  const caption = [
    `${overview.genes[gene]} has ${count(neighbours.length, "link")}`,
    reference &&
      `${neighbours.filter(({ known }) => known).length} of them among its ${overview.known_links[gene]} in the reference`,
    hidden > 0 && `${hidden} not drawn`,
  ];
  return (
    <GraphCard
      label={`${overview.genes[gene]}: ${title}`}
      toolbar={<h3>{title}</h3>}
      ring
      {...drawing}
      height={height}
      legend={own ? legend : undefined}
      caption={caption.filter(Boolean).join(", ")}
      selection={[]}
      onSelect={(names) => {
        const centre = overview.genes[gene];
        if (names.length === 2) select([centre, names[0] === centre ? names[1] : names[0]]);
        else if (names.length) select(names);
      }}
    />
  );
}
