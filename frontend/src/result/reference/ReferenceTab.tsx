import { useRef } from "react";
import { PictureButtons } from "../../charts/PictureButtons";
import { pictureOf } from "../../charts/pictures";
import { setView } from "../../state/address";
import { Button, Card, decimal, ErrorNotice, Scroll, Swatch, seriesColour } from "../../ui";
import { useResult } from "../context";
import { useCompared } from "../fits/compared";
import { FitChooser } from "../fits/FitChooser";
import { TAB } from "../viewKeys";
import { Curves, type Series } from "./Curves";
import { ReferenceFile } from "./ReferenceFile";
import { scoreAgainstReference } from "./scoring";

export function ReferenceTab() {
  const { network } = useResult();
  return (
    <div className="reference">
      {network.reference?.scoring && !network.wide && <Scores />}
      {network.reference?.scoring && network.wide && (
        <Card title="How well the ranking recovers the reference">
          <div className="row">
            <Button onClick={() => setView(TAB, "methods")}>
              See the curve in Compare methods
            </Button>
          </div>
        </Card>
      )}
      <ReferenceFile />
    </div>
  );
}

function Scores() {
  const { fits, error } = useCompared();
  const drawing = useRef<SVGSVGElement>(null);
  const series = fits.flatMap(({ id, title, network, shown }, index): Series[] => {
    const scoring = scoreAgainstReference(network, shown);
    const name = network.convergence.settled ? title : `${title} (not converged)`;
    return scoring ? [{ ...scoring, id, title: name, colour: seriesColour(index) }] : [];
  });
  return (
    <Card
      title="How well the ranking recovers the reference"
      description="Each curve takes a fit’s pairs from the surest down. A reference is itself incomplete, so an edge outside it need not be wrong."
      actions={
        <PictureButtons
          title="Precision and recall"
          picture={() => pictureOf(drawing.current as SVGSVGElement)}
        />
      }
    >
      <FitChooser label="Overlay" />
      <ErrorNotice error={error} />
      <Curves ref={drawing} series={series} />
      <Scroll label="Scores of the fits">
        <table className="table" aria-label="Scores">
          <thead>
            <tr>
              <th>Fit</th>
              <th className="number">Average precision (AP)</th>
              <th className="number">By chance</th>
              <th className="number">Reference found</th>
            </tr>
          </thead>
          <tbody>
            {series.map(({ id, title, colour, averagePrecision, chance, found, known }) => (
              <tr key={id}>
                <th scope="row">
                  <Swatch colour={colour} /> {title}
                </th>
                <td className="number">{decimal(averagePrecision)}</td>
                <td className="number">{decimal(chance)}</td>
                <td className="number">
                  {found} of {known}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
    </Card>
  );
}
