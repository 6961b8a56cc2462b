import { CircleCheck, CircleHelp, TriangleAlert } from "lucide-react";
import { useMemo } from "react";
import type { ViewAnswer } from "../../api";
import { Chart } from "../../charts/Chart";
import { type EdgeProps, useResult, useShown } from "../../result";
import { decimal, Loaded, percent } from "../../ui";
import { deltaBand, withShapes } from "./marks";
import { Response } from "./Response";
import { heldFixed } from "./sentences";
import { usePair } from "./usePair";
import "./evidence.css";

type Evidence = ViewAnswer<"edge">;

export default function EdgeEvidence(props: EdgeProps) {
  const { expression, measure, samples, own_networks } = useResult().network;
  return (
    <Loaded query={usePair(props).evidence} label="Gathering the evidence">
      {(evidence) => (
        <div className="stack">
          <Posterior evidence={evidence} />
          <h3>
            The {expression ? "samples" : "cells"} behind it
            {evidence.population && `, in ${evidence.population}`}
          </h3>
          <div className="densities">
            <Chart figure={evidence.raw} />
            <Chart figure={evidence.residual} />
          </div>
          <p className="muted small">
            {(samples > 1 || own_networks.length > 0) &&
              !expression &&
              `Each sample${own_networks.length ? " and population" : ""} is moved to the common mean, as in the fit. `}
            {measure === "difference" && "The plots hold all conditions together. "}
            The second plot has {heldFixed(evidence.held_fixed)} regressed out. A direct link keeps
            its slope there; an indirect one goes flat. Here the correlation goes from{" "}
            {decimal(evidence.marginal)} (marginal) to {decimal(evidence.partial)} (partial).
          </p>
          <Response key={`${props.source} ${props.target}`} {...props} />
          {evidence.samples && measure !== "difference" && <Chart figure={evidence.samples} />}
          <Alternatives alternatives={evidence.alternatives} />
        </div>
      )}
    </Loaded>
  );
}

function Posterior({ evidence: { posterior, zero_probability } }: { evidence: Evidence }) {
  const { delta } = useShown();
  const figure = useMemo(
    () => posterior && withShapes(posterior, delta ? [deltaBand(delta)] : []),
    [posterior, delta],
  );
  const zero = zero_probability ?? 0;
  if (!figure && zero < 0.005) return null;
  return (
    <div className="stack tight">
      {figure && <Chart figure={figure} />}
      {zero >= 0.005 && (
        <p className="muted small">
          The probability of exactly zero is {percent(zero)}
          {figure ? "; the curve shows the rest." : "."}
        </p>
      )}
    </div>
  );
}

function Alternatives({ alternatives }: Pick<Evidence, "alternatives">) {
  if (!alternatives.length) return null;
  return (
    <>
      <h3>What else could explain it?</h3>
      <ul className="alternatives">
        {alternatives.map(({ title, concern, text }) => {
          const Icon = concern ? TriangleAlert : concern === null ? CircleHelp : CircleCheck;
          const state = concern ? "Possible" : concern === null ? "Unknown" : "Unlikely";
          return (
            <li key={title} className={concern ? "concern" : undefined}>
              <Icon role="img" aria-label={state} />
              <span>
                <strong>{title}.</strong> {text}
              </span>
            </li>
          );
        })}
      </ul>
    </>
  );
}
