/** What features build on. */
export { useDisplay } from "./actions/saving";
export * from "./context";
export * from "./drawing";
export type { EdgeProps, Feature, MarkerProps } from "./features";
export * from "./GraphCard";
export * from "./LayoutControls";
export { useMainFigure } from "./mainFigure";
export * from "./pairs";
export { COMPARISON, POPULATION } from "./viewKeys";
export * from "./populations";
export { POPULATION, TAB } from "./viewKeys";
