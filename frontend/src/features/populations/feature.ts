import { lazy } from "react";
import type { Feature } from "../../result";

export default {
  appliesTo: (network) =>
    network.kind !== "difference" &&
    (network.own_networks.length > 0 || network.population !== null),
  tabs: [
    {
      id: "populations",
      title: "Each population",
      question: "differences",
      order: 4,
      appliesTo: (network) => !network.wide,
      Component: lazy(() => import("./PopulationsTab")),
    },
  ],
  edgeSections: [
    { id: "between", order: 2, Component: lazy(() => import("./Between")) },
    { id: "populations", order: 3, Component: lazy(() => import("./InEachPopulation")) },
  ],
} satisfies Feature;
