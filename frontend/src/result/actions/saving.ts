import { useMutation } from "@tanstack/react-query";
import { type Display, useSource } from "../../api";
import { saveFile, savePicture } from "../../charts/pictures";
import { useViewState, viewQuery } from "../../state/address";
import { useCompanions, useResult, useShown, useThresholds } from "../context";
import { mainFigure } from "../mainFigure";
import { referenceSentence, selectionSentence } from "../methods";
import { BETWEEN, LAYOUT, PLACES } from "../viewKeys";

/** What is on screen, in the server's terms. */
export function useDisplay(): Display {
  const shown = useShown();
  const { threshold, rate } = useThresholds();
  const [layout] = useViewState(LAYOUT);
  const [moved] = useViewState(PLACES[layout]);
  const [companions] = useCompanions();
  const [between] = useViewState(BETWEEN);
  return {
    population: useResult().network.population,
    between,
    delta: shown.rule === null ? null : shown.delta,
    rule: shown.rule,
    threshold: shown.rate === null && threshold !== null ? shown.threshold : null,
    false_discovery_rate: rate,
    layout,
    positions: Object.fromEntries(moved),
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
    if (format !== "txt" || !source.methods)
      return source.export(fitId, format, { ...display, ...changes, view: viewQuery() });
    const [before, after] = source.methods[network.population ?? ""];
    const moving = [selectionSentence(network, shown), referenceSentence(network, shown)];
    return new Blob([[before, ...moving, after].filter(Boolean).join(" ")]);
  };
}

/** `mutate(extension)` saves it. A report is for sending, so its name is `sharedTitle`. */
export function useSave(changes?: Display, part?: string, sharedTitle = "Shared study") {
  const { title, network } = useResult();
  const fetchFile = useExport();
  const name = (format: string) =>
    [format === "html" ? sharedTitle : title, part ?? network.population, network.model].join(" ");
  return useMutation({
    mutationFn: async (format: string) =>
      format === "svg" || format === "png"
        ? savePicture(await mainFigure(), name(format), format)
        : saveFile(await fetchFile(format, changes), name(format), format),
  });
}
