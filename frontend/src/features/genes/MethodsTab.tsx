import type { AnalysisAnswer } from "../../api";
import { Chart } from "../../charts/Chart";
import { useResult } from "../../result";
import { Card, count, Disclosure, decimal, grouped, Notice, Scroll } from "../../ui";
import { OnRequest } from "./OnRequest";
import { Recovery } from "./Recovery";
import "./genes.css";

type Methods = AnalysisAnswer<"methods">;

export default function MethodsTab() {
  const { wide } = useResult().network;
  return (
    <>
      {wide && <Recovery />}
      <Comparison />
    </>
  );
}

function Comparison() {
  return (
    <OnRequest
      name="methods"
      title="Which method suits this table?"
      sentence="Edgewise fits five methods and plain correlation at equal numbers of edges, and scores each on the reference and on samples that it holds out."
      action="Compare the methods"
    >
      {(methods) => (
        <>
          {!methods.reference_pairs && (
            <Notice>
              Add a reference network to the study, such as RegulonDB, to count true links too.
            </Notice>
          )}
          <Summary {...methods} />
          <div className="columns method-charts">
            {methods.figures.map((figure) => (
              <Card key={figure.title}>
                <Chart figure={figure} />
              </Card>
            ))}
          </div>
        </>
      )}
    </OnRequest>
  );
}

function Summary({ curves, reference_pairs, regulators, held_out_samples }: Methods) {
  const last = (values: number[]) => grouped(values.at(-1) ?? 0);
  return (
    <Card title="Each method’s largest network">
      <Scroll label="Methods">
        <table className="table">
          <thead>
            <tr>
              <th>Method</th>
              <th className="number">Edges</th>
              {reference_pairs > 0 && (
                <th className="number">True links, of {last([reference_pairs])}</th>
              )}
              {regulators > 0 && <th className="number">Regulators reached, of {regulators}</th>}
              <th className="number">Held-out gain</th>
            </tr>
          </thead>
          <tbody>
            {curves.map((curve) => (
              <tr key={curve.title}>
                <td>{curve.title}</td>
                <td className="number">{last(curve.edges)}</td>
                {reference_pairs > 0 && <td className="number">{last(curve.true_links)}</td>}
                {regulators > 0 && <td className="number">{last(curve.regulators_reached)}</td>}
                <td className="number">{decimal(curve.held_out_log_likelihood.at(-1) ?? 0)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
      <Disclosure summary="How to read this">
        <p className="muted small">
          A true link is one that the reference has, in either direction. References are incomplete,
          so the other edges are not all false. The gain is the log-likelihood for each sample and
          gene, over that of a network with no edges. For the held-out gain, each method is fitted
          again without {count(held_out_samples, "sample")} and scored on those. The lassos shrink
          every strength, which lowers their gain whatever their edges. A Bayesian network counts as
          its moral graph, which also joins each gene’s parents.
        </p>
      </Disclosure>
    </Card>
  );
}
