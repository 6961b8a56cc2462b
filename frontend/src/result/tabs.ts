import type { Tab } from "./features";
import { SideBySideTab } from "./fits/SideBySideTab";
import { NetworkTab } from "./NetworkTab";
import { hasProbabilities, type Network } from "./pairs";
import { ReferenceTab } from "./reference/ReferenceTab";
import { VerdictsTab } from "./verdicts/VerdictsTab";

const ofLinks = (network: Network) => network.measure === "partial_correlation";

export const OWN_TABS: Tab[] = [
  { id: "network", title: "Network", question: "links", order: 0, Component: NetworkTab },
  {
    id: "verdicts",
    title: "Present or absent",
    question: "evidence",
    order: 10,
    appliesTo: (network) => ofLinks(network) && !network.wide && hasProbabilities(network),
    Component: VerdictsTab,
  },
  {
    id: "reference",
    title: "Reference",
    question: "agreement",
    shared: ({ network }) => network.reference !== null,
    order: 20,
    appliesTo: ofLinks,
    Component: ReferenceTab,
  },
  {
    id: "fits",
    title: "Side by side",
    question: "agreement",
    shared: ({ others }) => others.some(({ model }) => model !== "compare"),
    order: 30,
    appliesTo: (network) => ofLinks(network) && !network.wide && !network.population,
    Component: SideBySideTab,
  },
];
