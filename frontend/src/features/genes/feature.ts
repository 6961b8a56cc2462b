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
      question: "links",
      view: "overview",
      order: 4,
      appliesTo: ofGenes,
      Component: lazy(() => import("./NeighbourhoodTab")),
    },
    {
      id: "structure",
      title: "Hubs and communities",
      question: "links",
      view: "structure",
      order: 5,
      sliders: false,
      appliesTo: ofGenes,
      Component: lazy(() => import("./StructureTab")),
    },
    {
      id: "methods",
      title: "Compare methods",
      question: "agreement",
      analysis: "methods",
      shared: ({ network }) => network.wide && Boolean(network.reference?.scoring),
      order: 25,
      sliders: false,
      appliesTo: ofGenes,
      Component: lazy(() => import("./MethodsTab")),
    },
    {
      id: "independence",
      title: "Independence",
      question: "evidence",
      view: "separation",
      order: 40,
      sliders: false,
      appliesTo: (network) => searched(network) || (ofGenes(network) && !network.directed),
      Component: lazy(() => import("./IndependenceTab")),
    },
    {
      id: "bootstrap",
      title: "Resampling",
      question: "trust",
      analysis: "bootstrap",
      order: 60,
      sliders: false,
      appliesTo: (network) => network.resamples,
      Component: lazy(() => import("./BootstrapTab")),
    },
  ],
  markerSections: [
    { id: "partners", order: 5, appliesTo: ofGenes, Component: lazy(() => import("./Partners")) },
  ],
} satisfies Feature;
