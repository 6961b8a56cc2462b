import { lazy } from "react";
import type { Feature, Network } from "../../result";

const ofGenes = (network: Network) =>
  (network.expression || network.wide) && network.measure !== "difference";
const searched = (network: Network) => ["directed-graph", "moral-graph"].includes(network.kind);

export default {
  mainViews: [
    {
      id: "overview",
      appliesTo: (network) => network.wide,
      Component: lazy(() => import("./Overview")),
    },
  ],
  tabs: [
    {
      id: "neighbourhood",
      title: "Neighbourhood",
      order: 4,
      appliesTo: ofGenes,
      Component: lazy(() => import("./NeighbourhoodTab")),
    },
    {
      id: "structure",
      title: "Hubs and communities",
      order: 5,
      sliders: false,
      appliesTo: ofGenes,
      Component: lazy(() => import("./StructureTab")),
    },
    {
      id: "methods",
      title: "Compare methods",
      order: 6,
      sliders: false,
      appliesTo: ofGenes,
      Component: lazy(() => import("./MethodsTab")),
    },
    {
      id: "independence",
      title: "Independence",
      order: 7,
      sliders: false,
      appliesTo: (network) => searched(network) || (ofGenes(network) && !network.directed),
      Component: lazy(() => import("./IndependenceTab")),
    },
    {
      id: "bootstrap",
      title: "Resampling",
      order: 8,
      sliders: false,
      appliesTo: (network) => network.resamples,
      Component: lazy(() => import("./BootstrapTab")),
    },
  ],
  markerSections: [
    { id: "partners", order: 5, appliesTo: ofGenes, Component: lazy(() => import("./Partners")) },
  ],
} satisfies Feature;
