import { useMemo } from "react";
import { type FitName, useView } from "../api";
import { useViewState } from "../state/address";
import { Boundary, Loaded } from "../ui";
import { type Result, ResultProvider, useResult } from "./context";
import { withDistinctTitles } from "./fits/names";
import { Heading } from "./Heading";
import { Inspector } from "./Inspector";
import { PopulationChooser } from "./PopulationChooser";
import { Sliders } from "./Sliders";
import { EdgeTable } from "./table/EdgeTable";
import { useViews, ViewChooser } from "./ViewChooser";
import { POPULATION, TAB } from "./viewKeys";
import "./result.css";

type Props = Pick<Result, "fitId" | "title" | "fit"> & {
  /** This fit and the others that the reader may see. */
  fits: FitName[];
};

/** The result page, for the owner, a link's holder and the offline report alike. */
export function Explorer({ fitId, title, fits, fit }: Props) {
  const query = useView("graph", undefined, { fitId });
  const whole = query.data;
  const own = useView("own-graphs", undefined, { fitId, enabled: !!whole?.own_networks.length });
  const populations = own.data?.graphs;
  const [chosen] = useViewState(POPULATION);
  const network = whole?.own_networks.includes(chosen)
    ? populations?.find(({ population }) => population === chosen)
    : whole;
  const data = useMemo(() => {
    if (!whole || !network) return undefined;
    const named = withDistinctTitles(fits);
    const name = named.find(({ id }) => id === fitId)?.title ?? network.title;
    const others = named.filter(({ id }) => id !== fitId);
    return { fitId, title, name, fit, network, whole, populations, others };
  }, [fitId, title, fits, fit, network, whole, populations]);
  return (
    <div className="explorer">
      <title>{`${title} · Edgewise`}</title>
      <Loaded query={{ data, error: query.error ?? own.error }} label="Drawing the network">
        {(result) => (
          <ResultProvider result={result}>
            <Heading />
            <Workspace />
          </ResultProvider>
        )}
      </Loaded>
    </div>
  );
}

function Workspace() {
  const { network } = useResult();
  const [tabId] = useViewState(TAB);
  const tabs = useViews();
  const tab = tabs.find(({ id }) => id === tabId) ?? tabs[0];
  return (
    <>
      <PopulationChooser />
      <ViewChooser views={tabs} current={tab} />
      <div className="workspace" role="tabpanel" aria-label={tab.title}>
        <div className="stack stage">
          {tab.sliders !== false && !network.wide && <Sliders />}
          <Boundary key={tab.id}>
            <tab.Component />
          </Boundary>
        </div>
        <div className="stack side">
          {tab.id === "network" && <EdgeTable />}
          <Inspector />
        </div>
      </div>
    </>
  );
}
