/** The one scale from dim to bright, for the map and the tables. */
export const SHADES = [
  "#eef3f7",
  "#d3e4f0",
  "#b0d0e6",
  "#86b9da",
  "#579dca",
  "#2a7fb7",
  "#0f6199",
  "#123f66",
];

/** Of a level from 0 to 1. */
export const shade = (level: number) =>
  SHADES[Math.max(0, Math.min(SHADES.length - 1, Math.floor(level * SHADES.length)))];
