import { lazy } from "react";
import type { Feature, Network } from "../../result";

const narrow = (network: Network) => !network.wide;
const single = (network: Network) => network.measure !== "difference";

export default {
  tabs: [
    {
      id: "correlations",
      title: "Correlations",
      question: "evidence",
      view: "correlations",
      order: 34,
      appliesTo: (network) => narrow(network) && single(network),
      Component: lazy(() => import("./CorrelationsTab")),
    },
    {
      id: "intervals",
      title: "Intervals",
      question: "evidence",
      order: 36,
      appliesTo: (network) => network.edges.some((edge) => edge.lower !== null),
      Component: lazy(() => import("./IntervalsTab")),
    },
    {
      id: "histograms",
      title: "Histograms",
      question: "evidence",
      view: "histograms",
      order: 38,
      appliesTo: narrow,
      Component: lazy(() => import("./HistogramsTab")),
    },
  ],
  edgeSections: [
    { id: "verdict", order: 0, appliesTo: single, Component: lazy(() => import("./Verdict")) },
    { id: "columns", order: 5, appliesTo: single, Component: lazy(() => import("./ModelColumns")) },
    { id: "evidence", order: 60, Component: lazy(() => import("./EdgeEvidence")) },
  ],
  markerSections: [
    {
      id: "neighbours",
      order: 0,
      appliesTo: (network) => narrow(network) && !network.expression,
      Component: lazy(() => import("./Neighbours")),
    },
    { id: "marker", order: 60, Component: lazy(() => import("./MarkerEvidence")) },
  ],
} satisfies Feature;
