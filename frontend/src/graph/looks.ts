/** Width shows strength and opacity certainty, as in edgewise/exports/scene.py. */

/** Against that of a line of the usual strength. */
export const widthOf = (strength: number, usual = 0.5) =>
  0.1 + 0.9 * Math.min(2, Math.abs(strength) / usual);

/** The square spreads out the likely lines. */
export const opacityOf = (sure?: number | null) => 0.15 + 0.8 * (sure ?? 1) ** 2;
