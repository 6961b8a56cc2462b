import { useMutation } from "@tanstack/react-query";
import { type Display, useSource } from "../../api";
import { saveFile, savePicture } from "../../charts/pictures";
import { useViewState, viewQuery } from "../../state/address";
import { useColouring } from "../colouring";
import { useCompanions, usePathwayLayout, useResult, useShown, useThresholds } from "../context";
import { mainFigure } from "../mainFigure";
import { referenceSentence, selectionSentence } from "../methods";
import { BETWEEN, COLOUR_LINKS, COMPARISON, LAYOUT, NAMED, PLACES, UNDERLAID } from "../viewKeys";

/** What is on screen, in the server's terms. */
export function useDisplay(): Display {
  const shown = useShown();
  const { threshold, rate } = useThresholds();
  const { network } = useResult();
  const [layout] = useViewState(LAYOUT);
  const [moved] = useViewState(PLACES[layout]);
  const pathway = usePathwayLayout();
  const [comparison] = useViewState(COMPARISON);
  const [underlaid] = useViewState(UNDERLAID);
  const [companions] = useCompanions();
  const [between] = useViewState(BETWEEN);
  const [show_names] = useViewState(NAMED);
  return {
    show_names,
    population: network.population,
    between,
    delta: shown.rule === null ? null : shown.delta,
    rule: shown.rule,
    threshold: shown.rate === null && threshold !== null ? shown.threshold : null,
    false_discovery_rate: rate,
    comparison: network.edges.some(({ extras }) => extras.comparison === comparison)
      ? comparison
      : null,
    colour_by: useColouring()?.by ?? null,
    colour_links: useViewState(COLOUR_LINKS)[0],
    show_reference: underlaid,
    ...(network.kind === "graph-posterior"
      ? {
          layout: pathway.arrangement === "layers" ? "pathway" : "circle",
          positions: Object.fromEntries(pathway.moved),
          show_targets: pathway.targets === "auto" ? null : pathway.targets === "shown",
        }
      : { layout, positions: Object.fromEntries(moved) }),
    companions: companions.map(({ id }) => id),
  };
}

/** Fetches this fit, as it is on screen, in a format. */
export function useExport() {
  const source = useSource();
  const { fitId, network } = useResult();
  const shown = useShown();
  const display = useDisplay();
  return async (format: string, changes: Display = {}) => {
    // Only the share dialog, which previews them, puts names in a report.
    const base = format === "html" ? { ...display, show_names: false } : display;
    if (format !== "txt" || !source.methods)
      return source.export(fitId, format, { ...base, ...changes, view: viewQuery() });
    const [before, after] = source.methods[network.population ?? ""];
    const moving = [selectionSentence(network, shown), referenceSentence(network, shown)];
    return new Blob([[before, ...moving, after].filter(Boolean).join(" ")]);
  };
}

/** `mutate(extension)` saves it; a picture without `changes` is the screen's own.
 * A report is for sending, so its name is `sharedTitle`. */
export function useSave(changes?: Display, part?: string, sharedTitle = "Shared study") {
  const { title, network } = useResult();
  const fetchFile = useExport();
  const name = (format: string) =>
    [format === "html" ? sharedTitle : title, part ?? network.population, network.model].join(" ");
  return useMutation({
    mutationFn: async (format: string) =>
      !changes && (format === "svg" || format === "png")
        ? savePicture(await mainFigure(), name(format), format)
        : saveFile(await fetchFile(format, changes), name(format), format),
  });
}
