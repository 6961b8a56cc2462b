import { type EdgeProps, useResult, useShown, wholePercent } from "../../result";
import { decimal, Facts } from "../../ui";
import { KnownPath } from "./KnownPath";
import { explanation, verdict, whyNotDrawn } from "./sentences";
import { usePair } from "./usePair";

export default function Verdict(props: EdgeProps) {
  const { network } = useResult();
  const shown = useShown();
  const { delta } = shown;
  const { pair, inReference, path, evidence } = usePair(props);
  const { lower = null, upper = null, extras = {} } = pair?.edge ?? {};
  const marginal = (extras.strength_in ? null : pair?.edge.marginal) ?? evidence.data?.marginal;
  const facts: [string, string][] = [];
  if (!(pair?.edge.tested ?? evidence.data?.tested ?? true)) {
    return (
      <p>
        This fit never tested {props.source} against {props.target}: its regulators or forbidden
        arrows ruled that link out.
        {marginal !== undefined && ` Their plain correlation is ${decimal(marginal)}.`}
      </p>
    );
  }
  if (typeof pair?.strength === "number") facts.push(["Strength (ρ)", decimal(pair.strength)]);
  if (lower !== null && upper !== null) {
    facts.push([
      "90% interval",
      lower || upper ? `${decimal(lower)} to ${decimal(upper)}` : "Only zero",
    ]);
  }
  if (marginal !== undefined) facts.push(["Plain correlation", decimal(marginal)]);
  if (extras.donors)
    facts.push([
      "Seen in",
      `${extras.donors_seen} of ${extras.donors} ${network.donors ? "donors" : "samples"}`,
    ]);
  if (typeof extras.coefficient === "number") {
    facts.push(["Regression slope", decimal(extras.coefficient)]);
  }
  if (typeof extras.confidence === "number") {
    facts.push(["In resamples", wholePercent(extras.confidence)]);
  }
  if (typeof extras.direction_confidence === "number") {
    facts.push(["This way round", wholePercent(extras.direction_confidence)]);
  }
  if (inReference !== undefined && pair) {
    facts.push(["In the reference", inReference ? "Yes" : "No"]);
  }
  const why = evidence.data && explanation(evidence.data, delta);
  return (
    <div className="stack">
      <p>
        {verdict(`${props.source} and ${props.target}`, pair, network.deltas.length ? delta : null)}
        {pair && ` ${whyNotDrawn(pair, shown)}`.trimEnd()}
        {extras.strength_in &&
          ` These figures are from ${extras.strength_in}, where it shows most.`}
        {extras.strength_in &&
          network.deltas.length > 0 &&
          ` They are a little weaker than that population’s own, to allow for having looked in ${network.own_networks.length} populations.`}
        {!network.convergence.settled && " The fit has not converged, so this may change."}
      </p>
      <Facts facts={facts} />
      {path && <KnownPath steps={path} />}
      {why && <p>{why}</p>}
    </div>
  );
}
