import { useState } from "react";
import { useAnalysis, useSource, useView, type ViewAnswer } from "../../api";
import { useResult } from "../../result";
import { useViewState, viewQuery } from "../../state/address";
import { Button, Card, count, Disclosure, Loaded, Notice } from "../../ui";
import { CheckRow, OPENED, Row } from "./CheckRow";
import { type Check, galleryKey } from "./Evidence";
import { Refit } from "./Refit";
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

const isFlagged = ({ verdict }: Check) => verdict === "caution" || verdict === "problem";

/** A cause comes before what it may explain: mending it can clear the rest. */
const URGENCY = ["populations", "convergence"];

function verdictOn(flagged: Check[], links: number): string {
  if (flagged.some(({ verdict }) => verdict === "problem"))
    return "Not yet: this fit has not settled";
  if (flagged.length)
    return `With care: ${count(flagged.length, "thing")} to do before you publish`;
  return links ? "Yes, as far as these checks can tell" : "There is no link to trust or doubt";
}

function Checks({ trust, moved, stored }: Props) {
  const sensitivity = useAnalysis("sensitivity");
  const replicates = useAnalysis("replicates");
  const { network, fit } = useResult();
  const { population, notes } = network;
  const refits = (population ? [] : [sensitivity.answer, replicates.answer?.check]).filter(
    (check) => check !== undefined,
  );
  const flagged = [...trust.checks, ...refits]
    .filter(isFlagged)
    .sort((a, b) => URGENCY.indexOf(b.key) - URGENCY.indexOf(a.key));
  const warnings = notes.filter(({ level }) => level === "warning").length;
  const canRefit = fit && !population;
  const replicateForm = (
    <Refit analysis={replicates}>
      <ReplicateForm trust={trust} last={replicates.question} onStart={replicates.start} />
    </Refit>
  );
  const row = (check: Check) => (
    <CheckRow key={check.key} check={check} first={check === flagged[0]}>
      {check.key === "replicates" && replicateForm}
    </CheckRow>
  );
  const calmRefits = refits.filter((check) => !isFlagged(check));
  const offersAssumptions = canRefit && !sensitivity.answer;
  const offersReplicates = canRefit && !replicates.answer && trust.replicate_models.length > 0;
  return (
    <div className="stack">
      {stored && (
        <Notice level="warning">
          An offline file cannot repeat the checks for your sliders. They are of the{" "}
          {count(trust.links, "link")} shown when the sliders are reset.
        </Notice>
      )}
      <Card
        className="trust-summary"
        title={verdictOn(flagged, trust.links)}
        description={[
          `${count(trust.links, "link")} checked.`,
          warnings > 0 &&
            `The ${warnings > 1 ? "warnings above still apply" : "warning above still applies"}.`,
          "A link is a direct association among these markers, not proof that one acts on the other: no check can rule out a cause that was not measured.",
          moved && refits.length > 0 && "Refits use the fit’s own thresholds, not your sliders.",
        ]
          .filter(Boolean)
          .join(" ")}
      >
        {flagged.map(row)}
        {!flagged.length && fit && (
          <p>
            <strong>Next:</strong>{" "}
            {!trust.links
              ? "Lower the sliders to see the pairs that come closest."
              : offersAssumptions
                ? "Try other assumptions, below. Then export the figure and the methods text."
                : "Export the figure and the methods text."}
          </p>
        )}
        <Folded
          checks={trust.checks}
          verdict="neutral"
          summary={(n) => `${count(n, "remark")} that ${n > 1 ? "need" : "needs"} no action`}
        />
        <Folded
          checks={trust.checks}
          verdict="good"
          summary={(n) => `${count(n, "check")} passed`}
        />
      </Card>
      {(calmRefits.length > 0 || offersAssumptions || offersReplicates) && (
        <Card title="Checks that fit again">
          {calmRefits.map(row)}
          {offersAssumptions && (
            <Row question="Would other assumptions give other links?" verdict="unrun">
              <p>
                Fits again on ranks and, where the model has one, under a sparser and a denser
                prior.
              </p>
              <Refit analysis={sensitivity}>
                <Button size="small" onClick={() => sensitivity.start({})}>
                  Try other assumptions
                </Button>
              </Refit>
            </Row>
          )}
          {offersReplicates && (
            <Row question={`How many ${trust.row_noun}s do I need?`} verdict="unrun">
              <p>
                Fits smaller, separate sets of your {trust.row_noun}s, and compares each with the
                whole.
              </p>
              <Disclosure summary="Choose the sizes">{replicateForm}</Disclosure>
            </Row>
          )}
        </Card>
      )}
      {fit && population && (
        <Notice>To try other assumptions or fewer cells, choose all populations.</Notice>
      )}
    </div>
  );
}

type FoldedProps = {
  checks: Check[];
  verdict: Check["verdict"];
  summary: (amount: number) => string;
};

/** Closed, unless the address points into it. */
function Folded({ checks, verdict, summary }: FoldedProps) {
  const own = checks.filter((check) => check.verdict === verdict);
  const [opened] = useViewState(OPENED);
  const [open, setOpen] = useState(() => {
    const address = new URLSearchParams(viewQuery());
    return own.some(({ key }) => opened.includes(key) || address.has(galleryKey(key).name));
  });
  if (!own.length) return null;
  return (
    <Disclosure summary={summary(own.length)} open={open} onToggle={setOpen}>
      {own.map((check) => (
        <CheckRow key={check.key} check={check} />
      ))}
    </Disclosure>
  );
}
