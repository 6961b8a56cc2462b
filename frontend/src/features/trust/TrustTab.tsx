import { useAnalysis, useSource, useView, type ViewAnswer } from "../../api";
import { useResult } from "../../result";
import { Button, Card, count, Loaded, Notice } from "../../ui";
import { type Check, CheckCard, cardId, VerdictIcon } from "./CheckCard";
import { RefitCard } from "./RefitCard";
import { ReplicateForm } from "./ReplicateForm";
import { useRestingSliders } from "./useRestingSliders";
import "./trust.css";

export default function TrustTab() {
  const sliders = useRestingSliders();
  const moved = Object.keys(sliders ?? {}).length > 0;
  const offline = useSource().access === "report";
  const query = useView("trust", offline ? {} : sliders, { keepPrevious: true });
  return (
    <Loaded query={query} label="Checking the fit">
      {(trust) => <Checks {...{ trust, moved }} stored={offline && moved} />}
    </Loaded>
  );
}

type Props = {
  trust: ViewAnswer<"trust">;
  /** Whether the sliders have left the fit's own thresholds. */
  moved: boolean;
  /** Whether `trust` is still at those thresholds. */
  stored: boolean;
};

function Checks({ trust, moved, stored }: Props) {
  const sensitivity = useAnalysis("sensitivity");
  const replicates = useAnalysis("replicates");
  const { population } = useResult().network;
  const refits = population ? [] : [sensitivity.answer, replicates.answer?.check];
  const answered = [...trust.checks, ...refits];
  return (
    <div className="stack">
      {stored && (
        <Notice level="warning">
          An offline file cannot repeat the checks for your sliders. They are of the{" "}
          {count(trust.links, "link")} shown when the sliders are reset.
        </Notice>
      )}
      <Overview checks={answered.filter((check) => check !== undefined)} links={trust.links} />
      {trust.checks.map((check) => (
        <CheckCard key={check.key} check={check} />
      ))}
      {population ? (
        <Notice>To try other assumptions or fewer cells, choose all populations.</Notice>
      ) : (
        <>
          {moved && !stored && (
            <Notice>The refits below use the fit’s own thresholds, not your sliders.</Notice>
          )}
          <RefitCard
            question="Would other assumptions give other links?"
            invitation="Fits again on ranks and, where the model has one, under a sparser and a denser prior."
            analysis={sensitivity}
            check={sensitivity.answer}
          >
            {!sensitivity.answer && (
              <div>
                <Button onClick={() => sensitivity.start({})}>Try other assumptions</Button>
              </div>
            )}
          </RefitCard>
          {trust.replicate_models.length > 0 && (
            <RefitCard
              question={`How many ${trust.row_noun}s do I need?`}
              invitation={`Fits smaller, separate sets of your ${trust.row_noun}s, and compares each with the whole.`}
              analysis={replicates}
              check={replicates.answer?.check}
            >
              <ReplicateForm trust={trust} last={replicates.question} onStart={replicates.start} />
            </RefitCard>
          )}
        </>
      )}
    </div>
  );
}

function Overview({ checks, links }: { checks: Check[]; links: number }) {
  const flagged = checks.filter(({ verdict }) => verdict === "caution" || verdict === "problem");
  const title = checks.some(({ verdict }) => verdict === "problem")
    ? "Not yet: this fit has not settled"
    : flagged.length > 0
      ? `${flagged.length} of ${count(checks.length, "check")} ${flagged.length === 1 ? "needs" : "need"} your attention`
      : `${count(checks.length, "check")} found nothing to worry about`;
  return (
    <Card
      title={title}
      description={`${count(links, "link")} checked. No check can rule out a cause that was not measured. A link is a direct association among these markers, not proof that one acts on the other.`}
    >
      <ul className="trust-overview">
        {checks.map(({ key, question, verdict }) => (
          <li key={key}>
            <button type="button" onClick={() => document.getElementById(cardId(key))?.focus()}>
              <VerdictIcon verdict={verdict} /> {question}
            </button>
          </li>
        ))}
      </ul>
    </Card>
  );
}
