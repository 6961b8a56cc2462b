/** What features build on. */
export { FigureButton } from "./actions/FigureExport";
export * from "./colouring";
export * from "./context";
export * from "./drawing";
export type { EdgeProps, Feature, MarkerProps } from "./features";
export * from "./GraphCard";
export * from "./LayoutControls";
export { useMainFigure } from "./mainFigure";
export * from "./pairs";
export * from "./populations";
export { COLOUR_LINKS, COMPARISON, GROUP_STRENGTH, GROUP_SURE, POPULATION, TAB } from "./viewKeys";
