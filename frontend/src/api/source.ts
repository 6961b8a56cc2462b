/** Where results come from: the server, for their owner or a link's holder, or a report's file. */
import { createContext, use } from "react";
import type { Schemas } from "./client";

export type Job = Pick<Schemas["FitInfo"], "status" | "stage" | "fraction" | "error">;
export type AnalysisJob = Job & { question: unknown; answer: unknown };
export type FitName = Pick<Schemas["FitInfo"], "id" | "title" | "model"> &
  Partial<Pick<Schemas["FitInfo"], "recipe" | "options">>;
export type Display = Partial<Schemas["ExportRequest"]>;

export type Source = {
  access: "owner" | "link" | "report";
  view(fitId: string, name: string, question: object): Promise<unknown>;
  /** Without a server: whether any answer of this view was stored. */
  holds?(fitId: string, name: string, population: string | null): boolean;
  /** Waits up to `wait` seconds for it to end. */
  analysis(fitId: string, name: string, wait: number): Promise<AnalysisJob | null>;
  export(fitId: string, format: string, display: Display): Promise<Blob>;
  /** Without a server: the methods text around the sentences that follow the sliders,
   * by population, or under "" for the whole. */
  methods?: Record<string, [before: string, after: string]>;
};

export const SourceContext = createContext<Source | null>(null);

export function useSource(): Source {
  return use(SourceContext) as Source;
}

export function isActive(job: Job | null | undefined): boolean {
  return job?.status === "queued" || job?.status === "running";
}
