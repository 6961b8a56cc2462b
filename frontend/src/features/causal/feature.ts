import { lazy } from "react";
import type { Feature } from "../../result";

export default {
  appliesTo: (network) => network.kind === "graph-posterior",
  mainViews: [{ id: "pathway", Component: lazy(() => import("./PathwayView")) }],
  tabs: [
    {
      id: "direction",
      title: "Direction",
      question: "links",
      view: "pathway",
      order: 4,
      sliders: false,
      Component: lazy(() => import("./DirectionTab")),
    },
  ],
  edgeSections: [{ id: "direction", order: 5, Component: lazy(() => import("./EdgeDirection")) }],
  markerSections: [{ id: "targeted", order: 10, Component: lazy(() => import("./TargetedBy")) }],
} satisfies Feature;
