export * from "./Graph";
export { UNDERLAY } from "./Line";
export * from "./looks";
export type * from "./types";
