import { RotateCcw } from "lucide-react";
import { useMemo } from "react";
import {
  hasProbabilities,
  nearestIndex,
  scoreStops,
  tally,
  threeDigits,
  useResult,
  useShown,
  wholePercent,
} from "../../result";
import { THRESHOLD } from "../../result/viewKeys";
import { useViewState } from "../../state/address";
import { Button, grouped, Slider } from "../../ui";
import type { Overview } from "./links";

const SCORE_STOPS = 200;

export function OverviewSlider({ overview }: { overview: Overview }) {
  const { network } = useResult();
  const shown = useShown();
  const [asked, setThreshold] = useViewState(THRESHOLD);
  const { path } = network;
  const { lines, threshold } = shown;
  const sure = hasProbabilities(network);
  const scores = useMemo(() => scoreStops(network).toReversed(), [network]);
  const every = path ? 1 : Math.ceil(scores.length / SCORE_STOPS);
  const stops = sure
    ? Array.from({ length: 90 }, (_, step) => (10 + step) / 100)
    : scores.filter((_, at) => at % every === 0);
  const own = sure ? 0.5 : (path?.penalties[path.chosen] ?? stops[0]);
  const level = asked === null && !path ? "every edge" : threeDigits(threshold);
  const [edges, mistaken] = tally(shown);
  const known = lines.filter((line) => line.known).length;
  // A reference of regulators and targets can say nothing about the other pairs.
  const regulators = new Set(overview.regulators);
  const judged = lines.filter(
    ({ known, source, target }) => known || regulators.has(source) || regulators.has(target),
  ).length;
  const among = judged < lines.length ? ` of the ${grouped(judged)} with a regulator` : " of them";
  const cut = network.best_unlisted !== null && threshold < network.best_unlisted;
  return (
    <section className="card sliders" aria-label="Thresholds">
      {stops.length > 1 && (
        <Slider
          label={sure ? "How sure" : "How strict"}
          term={sure ? "probability" : path ? "penalty" : "score"}
          min={0}
          max={stops.length - 1}
          step={1}
          value={nearestIndex(stops, threshold)}
          shown={sure ? `above ${wholePercent(threshold)}` : level}
          onChange={(stop) => setThreshold(stops[stop] === own ? null : stops[stop])}
        />
      )}
      <div className="row spread">
        <p role="status" className="tally number">
          <strong>{edges}</strong>
          <span className="muted">
            {cut && " (the strongest; exports have the rest)"}
            {mistaken && `, ${mistaken}`}
            {network.reference && `; the reference has ${grouped(known)}${among}`}
          </span>
        </p>
        <Button
          variant="quiet"
          size="small"
          icon={RotateCcw}
          disabled={asked === null}
          onClick={() => setThreshold(null)}
        >
          Reset
        </Button>
      </div>
    </section>
  );
}
