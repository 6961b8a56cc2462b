import { Fragment } from "react";
import { useResult } from "../../result";

type Step = { source: string; target: string; sources: string[] };

/** How the reference joins two markers, and who says so. */
export function KnownPath({ steps }: { steps: Step[] }) {
  const joint = useResult().network.reference?.directed ? " → " : " – ";
  return (
    <section className="stack tight" aria-label="Known path">
      <p>
        {steps.length > 1 ? "Known path: " : "Known link: "}
        <strong>{[steps[0].source, ...steps.map((step) => step.target)].join(joint)}</strong>
      </p>
      {steps
        .filter((step) => step.sources.length)
        .map(({ source, target, sources }) => (
          <p key={source} className="muted small">
            {steps.length > 1 ? `${source}${joint}${target}: ` : "Sources: "}
            {sources.map((name, index) => (
              <Fragment key={name}>
                {index > 0 && ", "}
                <Source name={name} />
              </Fragment>
            ))}
          </p>
        ))}
    </section>
  );
}

function Source({ name }: { name: string }) {
  const paper = /^PMID (\d+)$/.exec(name)?.[1];
  if (!paper) return name;
  return (
    <a href={`https://pubmed.ncbi.nlm.nih.gov/${paper}/`} target="_blank" rel="noreferrer">
      {name}
    </a>
  );
}
