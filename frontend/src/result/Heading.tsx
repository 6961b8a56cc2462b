import { Check, TriangleAlert } from "lucide-react";
import { flushSync } from "react-dom";
import { setView } from "../state/address";
import { Badge, count, Notice } from "../ui";
import { Actions } from "./actions/Actions";
import { useResult } from "./context";
import { NOTES_ID } from "./NetworkTab";
import { PublishedAnalysis } from "./PublishedAnalysis";
import type { Network } from "./pairs";
import { TAB } from "./viewKeys";

function sizes(network: Network): string[] {
  const { expression, cells, markers, samples, donors } = network;
  // A comparison rests on two groups, whatever else the study holds.
  const conditions = network.measure === "difference" ? [] : network.conditions;
  if (expression) return [count(cells, "sample"), count(markers.length, "gene")];
  return [
    count(cells, "cell"),
    count(markers.length, "marker"),
    samples > 1 ? count(samples, "sample") : "",
    conditions.length > 1 ? count(conditions.length, "condition") : (conditions[0] ?? ""),
    network.own_networks.length ? count(network.populations.length, "population") : "",
    donors > 1 ? count(donors, "donor") : "",
  ].filter(Boolean);
}

function showNotes() {
  flushSync(() => setView(TAB, "network"));
  document.getElementById(NOTES_ID)?.scrollIntoView({ behavior: "smooth", block: "center" });
}

export function SettledBadge({ network }: { network: Network }) {
  return network.convergence.settled ? (
    <Badge>
      <Check /> Converged
    </Badge>
  ) : (
    <Badge tone="warning">
      <TriangleAlert /> Not converged
    </Badge>
  );
}

export function Heading() {
  const { title, network, fit } = useResult();
  const warnings = network.notes.filter(({ level }) => level === "warning");
  const notes = network.notes.length - warnings.length;
  return (
    <>
      <div className="row spread">
        <div className="result-title">
          <h1>{title}</h1>
          <div className="row muted">
            <span>{[network.title, ...sizes(network)].join(" · ")}</span>
            <SettledBadge network={network} />
            {notes > 0 && (
              <button type="button" className="text-button" onClick={showNotes}>
                {count(notes, "note")}
              </button>
            )}
          </div>
        </div>
        <Actions />
      </div>
      {fit?.example && <PublishedAnalysis fit={fit} />}
      {!network.convergence.settled && (
        <Notice level="warning">
          <strong>This fit has not converged.</strong> Another run could give other edges, so treat
          everything on this page as provisional.
        </Notice>
      )}
      {warnings.map(({ text }) => (
        <Notice key={text} level="warning">
          {text}
        </Notice>
      ))}
    </>
  );
}
