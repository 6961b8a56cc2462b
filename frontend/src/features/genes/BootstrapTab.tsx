import { type AnalysisAnswer, useStartFit } from "../../api";
import { select, useResult, useSelection } from "../../result";
import { Button, Card, count, ErrorNotice, Facts, grouped, Notice, Scroll } from "../../ui";
import { GeneSearch } from "./GeneSearch";
import { OnRequest } from "./OnRequest";

const MOST_ROWS = 300;

export default function BootstrapTab() {
  return (
    <OnRequest
      name="bootstrap"
      title="Which edges would come back?"
      sentence="Edgewise redraws the rows of the table 100 times (the bootstrap), repeats the search on each, and counts how often every edge and its direction return."
      action="Resample"
    >
      {(answer) => <Confidence {...answer} />}
    </OnRequest>
  );
}

/** The network's own arrows heed only resamples that were part of its fit. */
function SteadyArrows({ resamples }: { resamples: number }) {
  const { fit, network } = useResult();
  const start = useStartFit();
  if (network.options.bootstrap) return null;
  const body = { ...fit?.options, model: network.model, recipe: fit?.recipe, bootstrap: resamples };
  const button = fit && (
    <Button
      size="small"
      busy={start.isPending}
      onClick={() => start.mutate({ studyId: fit.study_id, body })}
    >
      Draw only steady arrows
    </Button>
  );
  return (
    <>
      <Notice action={button}>
        Here an edge has an arrow only if most resamples point it that way. The network’s own arrows
        rest on one search.
      </Notice>
      <ErrorNotice error={start.error} />
    </>
  );
}

function Confidence(answer: AnalysisAnswer<"bootstrap">) {
  const { source, target, confidence, direction_confidence: direction } = answer;
  const { directed } = useResult().network;
  const [name] = useSelection();
  const rows = [...source.keys()].filter(
    (at) => !name || source[at] === name || target[at] === name,
  );
  const atLeast = (shares: number[], level: number) =>
    grouped(shares.filter((share) => share >= level).length);
  const facts: [string, string][] = [
    ["Edges", atLeast(confidence, 0)],
    ["Back in half or more", atLeast(confidence, 0.5)],
    ["Back in 90% or more", atLeast(confidence, 0.9)],
  ];
  if (directed)
    facts.push([
      "Direction holds in most",
      grouped(direction.filter((share) => share > 0.5).length),
    ]);
  return (
    <Card
      title={`Edges in ${count(answer.resamples, "resample")}`}
      description="These shares show how stable an edge is. They are not probabilities that it is real."
      actions={<GeneSearch label="Only the edges of…" onPick={(found) => select([found])} />}
    >
      <Facts facts={facts} />
      {directed && <SteadyArrows resamples={answer.resamples} />}
      <Scroll label="Edges in resamples" maxHeight={480}>
        <table className="table">
          <thead>
            <tr>
              <th>{name ? `Edges of ${name}` : "Edge"}</th>
              <th className="number">Linked</th>
              {directed && <th className="number">From first to second</th>}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, MOST_ROWS).map((at) => (
              <tr key={at}>
                <td>
                  <button
                    type="button"
                    className="text-button"
                    onClick={() => select([source[at], target[at]])}
                  >
                    {source[at]} {directed && direction[at] > 0.5 ? "→" : "–"} {target[at]}
                  </button>
                </td>
                <td className="number">{Math.round(100 * confidence[at])}%</td>
                {directed && <td className="number">{Math.round(100 * direction[at])}%</td>}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
      {rows.length > MOST_ROWS && (
        <p className="muted small">
          The {MOST_ROWS} most stable are listed. Search for the others.
        </p>
      )}
    </Card>
  );
}
