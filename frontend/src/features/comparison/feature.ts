import { lazy } from "react";
import type { Feature, Network } from "../../result";
import { hasGroups } from "../../result/pairs";

const isComparison = (network: Network) => network.kind === "difference";

export default {
  mainViews: [
    { id: "changes", appliesTo: isComparison, Component: lazy(() => import("./ChangesView")) },
  ],
  tabs: [
    {
      id: "conditions",
      title: "Conditions",
      question: "differences",
      view: "groups",
      order: 5,
      sliders: false,
      appliesTo: hasGroups,
      Component: lazy(() => import("./GroupsTab")),
    },
    {
      id: "pooling",
      title: "Pooling",
      question: "differences",
      view: "pooling",
      order: 6,
      sliders: false,
      appliesTo: isComparison,
      Component: lazy(() => import("./PoolingTab")),
    },
  ],
  edgeSections: [
    {
      id: "change",
      order: 0,
      appliesTo: isComparison,
      Component: lazy(() => import("./EdgeChange")),
    },
    {
      id: "batches",
      order: 4,
      appliesTo: (network) => network.batches > 1,
      Component: lazy(() => import("./EdgeBatches")),
    },
  ],
  markerSections: [
    {
      id: "level",
      order: 10,
      appliesTo: isComparison,
      Component: lazy(() => import("./MarkerLevel")),
    },
  ],
} satisfies Feature;
