import { useRef } from "react";
import { PictureButtons } from "../../charts/PictureButtons";
import { pictureOf } from "../../charts/pictures";
import { useViewState } from "../../state/address";
import { choiceKey } from "../../state/viewKey";
import { Card, grouped, percent, Segmented, sentenceCase, shortened } from "../../ui";
import { select, useResult, useShown } from "../context";
import { eventOf, unsettledWarning } from "../drawing";
import type { Pair } from "../pairs";
import { VerdictGrid } from "./VerdictGrid";
import { classify, type Verdict } from "./verdicts";

const CERTAINTY = choiceKey("certainty", ["90", "75", "95", "99"]);
const LEVELS = (["75", "90", "95", "99"] as const).map((value) => ({ value, label: `${value}%` }));
const LISTED = 12;

const MEANINGS: Record<Verdict, string> = {
  present: "The data support a direct link this strong.",
  undecided: "The data cannot tell either way. More cells or donors might.",
  absent: "The data speak against a direct link this strong. A weaker one is possible.",
};

export function VerdictsTab() {
  const { network } = useResult();
  const shown = useShown();
  const [certainty, setCertainty] = useViewState(CERTAINTY);
  const drawing = useRef<SVGSVGElement>(null);
  const classes = classify(shown.pairs, Number(certainty) / 100);
  const blank = network.edges.some(({ tested }) => !tested) ? " Blank: never tested." : "";
  const rule = `Present: at least ${certainty}% probability of ${eventOf(network, shown)}. Absent: at most ${100 - Number(certainty)}%.${blank}`;
  return (
    <Card
      title="Present, absent or undecided"
      description="A missing edge can mean evidence against a link, or only too little evidence."
      actions={
        <div className="row">
          <span className="muted small">Decide when this sure</span>
          <Segmented label="Certainty" value={certainty} options={LEVELS} onChange={setCertainty} />
          <PictureButtons
            title="Verdicts"
            picture={() => pictureOf(drawing.current as SVGSVGElement)}
          />
        </div>
      }
    >
      <div className="verdicts">
        <VerdictGrid ref={drawing} classes={classes} caption={rule + unsettledWarning(network)} />
        <div className="stack">
          {(Object.keys(MEANINGS) as Verdict[]).map((verdict) => (
            <VerdictList key={verdict} verdict={verdict} pairs={classes[verdict]} />
          ))}
        </div>
      </div>
    </Card>
  );
}

function VerdictList({ verdict, pairs }: { verdict: Verdict; pairs: Pair[] }) {
  const { markers } = useResult().network;
  return (
    <section className="stack tight" aria-label={sentenceCase(verdict)}>
      <h3>
        {grouped(pairs.length)} {verdict}
      </h3>
      <p className="muted small">{MEANINGS[verdict]}</p>
      <div className="row tight">
        {pairs.slice(0, LISTED).map(({ source, target, sure }) => (
          <button
            key={`${source} ${target}`}
            type="button"
            className="button small"
            onClick={() => select([markers[source], markers[target]])}
          >
            {shortened(markers[source])} – {shortened(markers[target])}
            <span className="muted number">{percent(sure ?? 0)}</span>
          </button>
        ))}
        {pairs.length > LISTED && (
          <span className="muted small">and {grouped(pairs.length - LISTED)} more</span>
        )}
      </div>
    </section>
  );
}
