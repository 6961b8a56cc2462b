/** How a folder in src/features plugs into the result page. */
import type { ComponentType } from "react";
import type { Result } from "./context";
import type { Network } from "./pairs";

type Part<Props> = {
  id: string;
  /** Make it with `lazy`, so that a link's graph does not wait for it. */
  Component: ComponentType<Props>;
  /** Lower comes first; 50 by default. */
  order?: number;
  appliesTo?: (network: Network) => boolean;
};

export const QUESTIONS = {
  links: "What is linked?",
  differences: "Where does it differ?",
  evidence: "How strong is the evidence?",
  agreement: "Do others agree?",
  trust: "Can I trust this?",
};
export type Question = keyof typeof QUESTIONS;

/** One view, under the tab of the question that it answers. Links name it by its `id`. */
export type Tab = Part<object> & {
  title: string;
  question: Question;
  /** The server's view that it draws. A report that lacks it leaves this out. */
  view?: string;
  /** Only the owner can start this, so others get the view once it has an answer. */
  analysis?: string;
  /** Whether it has anything else for a reader who is not the owner. */
  shared?: (result: Result) => boolean;
  /** False hides the sliders, on a tab that does not follow them. */
  sliders?: boolean;
};

export type EdgeProps = { source: string; target: string };
export type MarkerProps = { marker: string };

export type Feature = {
  /** For all its parts. */
  appliesTo?: (network: Network) => boolean;
  tabs?: Tab[];
  edgeSections?: Part<EdgeProps>[];
  markerSections?: Part<MarkerProps>[];
  /** The first that applies replaces the graph in the Network view. */
  mainViews?: Part<object>[];
};

const FEATURES = Object.values(
  import.meta.glob<Feature>("../features/*/feature.ts", { eager: true, import: "default" }),
);

type Kind = Exclude<keyof Feature, "appliesTo">;
type PartOf<Of extends Kind> = NonNullable<Feature[Of]>[number];

export function partsFor<Of extends Kind>(network: Network, kind: Of, own: PartOf<Of>[] = []) {
  const applies = (part: Pick<Feature, "appliesTo">) => part.appliesTo?.(network) ?? true;
  const added = FEATURES.filter(applies).flatMap((feature): PartOf<Of>[] => feature[kind] ?? []);
  return [...own, ...added].filter(applies).sort((a, b) => (a.order ?? 50) - (b.order ?? 50));
}
