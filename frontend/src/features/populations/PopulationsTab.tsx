import { useMemo } from "react";
import { Graph } from "../../graph";
import {
  FigureButton,
  lineOf,
  type OwnNetwork,
  POPULATION,
  ruleOf,
  select,
  TAB,
  unsettledWarning,
  useColouring,
  usePlacement,
  usePopulations,
  useResult,
  useSelection,
  useShown,
} from "../../result";
import { setView } from "../../state/address";
import { Card, count, Loading } from "../../ui";
import "./populations.css";

/** Small multiples, all on the reader's layout. */
export default function PopulationsTab() {
  const { each } = usePopulations();
  const rule = ruleOf(useResult().network, useShown());
  if (!each.length) return <Loading label="Drawing each population" />;
  return (
    <Card
      title="Each population’s own network"
      description={`${rule}. Blue is positive and orange negative; wider is stronger, and paler less sure. A small population may miss a link for want of cells: click the link to see its interval in each.`}
      actions={<FigureButton panels="populations" />}
    >
      <div className="small-multiples">
        {each.map((own) => (
          <Small key={own.name} {...own} />
        ))}
      </div>
    </Card>
  );
}

function Small({ name, network, shown }: OwnNetwork) {
  const sizes = `${count(shown.lines.length, "edge")}, ${count(network.cells, "cell")}`;
  function open() {
    setView(POPULATION, name);
    setView(TAB, "network");
  }
  return (
    <div>
      <button type="button" className="text-button" title="Open this network" onClick={open}>
        {name}
      </button>
      <Graph
        label={`Network of ${name}`}
        {...usePlacement()}
        colouring={useColouring(network)}
        legend={[]}
        lines={useMemo(() => shown.lines.map(lineOf), [shown])}
        height={Math.max(260, 9 * network.markers.length)}
        caption={`${name}: ${sizes}.${unsettledWarning(network)}`}
        selection={useSelection()}
        onSelect={select}
      />
    </div>
  );
}
