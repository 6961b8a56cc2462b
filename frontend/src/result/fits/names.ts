import type { FitName } from "../../api";
import { count, listing } from "../../ui/format";

const MOST_NAMED = 2;

const few = (names: string[], noun: string) =>
  names.length > MOST_NAMED ? count(names.length, noun) : listing(names);

/** The settings that say most about a fit, in that order. Others are spelled by their names. */
const PHRASES: Record<string, (value: never) => string> = {
  between: (sides: string[]) => sides.join(" against "),
  where: (kept: Record<string, string[]>) => few(Object.values(kept).flat(), "group"),
  gate: (path: string) => path.split("/").at(-1) as string,
  markers: (names: string[]) => count(names.length, "marker"),
  ignore: (names: string[]) => `without ${few(names, "column")}`,
  skip: (files: string[]) => `without ${count(files.length, "sample")}`,
  regulators: (names: string[]) => count(names.length, "regulator"),
  robust: (on: boolean) => (on ? "" : "uncorrected"),
  populations: (how: string) => (how === "none" ? "as one population" : ""),
  transform: (scale: string) => (scale === "none" ? "no transform" : `${scale} scale`),
  delta: (size: number) => `δ = ${size}`,
  adjust: (names: string[]) => `adjusted for ${few(names, "column")}`,
  targets: (pairs: unknown[]) => count(pairs.length, "expected target"),
  required: (pairs: unknown[]) => count(pairs.length, "required arrow"),
  forbidden: (pairs: unknown[]) => count(pairs.length, "forbidden arrow"),
  bootstrap: (resamples: number) => count(resamples, "resample"),
  effort: () => "longer run",
  exact: (on: boolean) => (on ? "sampled" : ""),
  columns: () => "edited panel",
  sheet: () => "edited samples",
  population_edits: () => "edited cell types",
  ranges: (gates: object) => count(Object.keys(gates).length, "range gate"),
  polygons: (gates: unknown[]) => count(gates.length, "drawn gate"),
};

/** Empty for a setting that was left alone. */
function phrase(fit: FitName, key: string): string {
  const value = ({ ...fit.recipe, ...fit.options } as Record<string, unknown>)[key];
  if (value == null || value === "auto") return "";
  if (typeof value === "object" && !Object.keys(value).length) return "";
  if (Object.hasOwn(PHRASES, key)) return PHRASES[key](value as never);
  const words = key.replaceAll("_", " ");
  if (typeof value === "boolean") return `${words} ${value ? "on" : "off"}`;
  return typeof value === "object" ? `own ${words}` : `${words} ${value}`;
}

/** No more phrases than it takes to tell a fit from its namesakes. */
function distinctions(fit: FitName, namesakes: FitName[]): string[] {
  const keys = namesakes.flatMap((one) => Object.keys({ ...one.recipe, ...one.options }));
  const found = [];
  let alike = namesakes;
  for (const key of new Set([...Object.keys(PHRASES), ...keys])) {
    const own = phrase(fit, key);
    const still = alike.filter((one) => phrase(one, key) === own);
    if (own && still.length < alike.length) found.push(own);
    alike = still;
  }
  return found;
}

/** The fits under titles that tell them apart. */
export function withDistinctTitles<Fit extends FitName>(fits: Fit[]): Fit[] {
  const details = fits.map((fit) =>
    distinctions(
      fit,
      fits.filter(({ title }) => title === fit.title),
    ),
  );
  const spelled = fits.map(({ title }, at) => [title, ...details[at]].join());
  return fits.map((fit, at) => {
    const earlier = spelled.slice(0, at).filter((one) => one === spelled[at]).length;
    const words = earlier ? [...details[at], `version ${earlier + 1}`] : details[at];
    return { ...fit, title: words.length ? `${fit.title} (${words.join(", ")})` : fit.title };
  });
}
