import type { Tab } from "./features";
import { SideBySideTab } from "./fits/SideBySideTab";
import { NetworkTab } from "./NetworkTab";
import { hasProbabilities, type Network } from "./pairs";
import { ReferenceTab } from "./reference/ReferenceTab";
import { VerdictsTab } from "./verdicts/VerdictsTab";

const ofLinks = (network: Network) => network.measure === "partial_correlation";

export const OWN_TABS: Tab[] = [
  { id: "network", title: "Network", order: 0, Component: NetworkTab },
  {
    id: "verdicts",
    title: "Present or absent",
    order: 10,
    appliesTo: (network) => ofLinks(network) && !network.wide && hasProbabilities(network),
    Component: VerdictsTab,
  },
  { id: "reference", title: "Reference", order: 20, appliesTo: ofLinks, Component: ReferenceTab },
  {
    id: "fits",
    title: "Side by side",
    order: 30,
    appliesTo: (network) => ofLinks(network) && !network.wide && !network.population,
    Component: SideBySideTab,
  },
];
