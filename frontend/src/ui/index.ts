export * from "./CopyButton";
export * from "./controls";
export * from "./feedback";
export * from "./format";
export * from "./numbers";
export * from "./palette";
export * from "./surfaces";
export * from "./useWidth";
