/** The Network tab's picture. Whichever main view draws it offers it here for Export. */
import { useEffect } from "react";
import type { Picture } from "../charts/pictures";
import { setView } from "../state/address";
import { TAB } from "./viewKeys";

const LOOK_EVERY_MS = 30;

let offered: (() => Picture) | undefined;

/** Offer nothing until all that the picture shows has loaded. */
export function useMainFigure(picture: (() => Picture) | undefined) {
  useEffect(() => {
    if (!picture) return;
    offered = picture;
    return () => {
      offered = undefined;
    };
  }, [picture]);
}

/** Opens the Network tab, and waits for its main view to be drawn. */
export async function mainFigure(): Promise<Picture> {
  setView(TAB, "network");
  while (!offered) {
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
    if (!offered && !document.querySelector("[data-main-view]:not(:has([role=alert]))"))
      throw new Error("The network could not be drawn, so there is no figure to save.");
  }
  return offered();
}
