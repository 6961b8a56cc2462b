import { lazy } from "react";
import type { Feature, Network } from "../../result";

const MOST_MARKERS = 100;

const isComparison = (network: Network) => network.kind === "difference";
const hasGroups = ({ conditions, populations, markers, expression }: Network) =>
  !expression &&
  markers.length <= MOST_MARKERS &&
  Math.max(conditions.length, populations.length) > 1;

export default {
  mainViews: [
    { id: "changes", appliesTo: isComparison, Component: lazy(() => import("./ChangesView")) },
  ],
  tabs: [
    {
      id: "conditions",
      title: "Conditions",
      order: 5,
      sliders: false,
      appliesTo: hasGroups,
      Component: lazy(() => import("./GroupsTab")),
    },
    {
      id: "levels",
      title: "Levels and pooling",
      order: 6,
      sliders: false,
      appliesTo: isComparison,
      Component: lazy(() => import("./LevelsTab")),
    },
  ],
  edgeSections: [
    {
      id: "change",
      order: 0,
      appliesTo: isComparison,
      Component: lazy(() => import("./EdgeChange")),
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
