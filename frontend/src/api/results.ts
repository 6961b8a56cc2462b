/** Views and analyses, typed by name from the OpenAPI document. */
import { useMutation, useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import { queryClient } from "./client";
import type { paths } from "./schema";
import { callFit } from "./serverSource";
import { type AnalysisJob, isActive, type Job, type Source, useSource } from "./source";

type Named<Kind extends string, Method extends string> = {
  [Path in keyof paths as Path extends `/api/fits/{fit_id}/${Kind}/${infer Name}`
    ? Name
    : never]: paths[Path][Method & keyof paths[Path]];
};
type Json<Body> = Body extends { content: { "application/json": infer Data } } ? Data : never;
type Reply<Call> = Call extends { responses: { 200: infer Body } } ? Json<Body> : never;
type Views = Named<"views", "get">;
type Analyses = Named<"analyses", "post">;

export type ViewAnswer<Name extends keyof Views> = Reply<Views[Name]>;
export type ViewQuestion<Name extends keyof Views> = Views[Name]["parameters"]["query"];
export type AnalysisAnswer<Name extends keyof Analyses> =
  Reply<Analyses[Name]> extends { answer: infer Answer } ? NonNullable<Answer> : never;
export type AnalysisQuestion<Name extends keyof Analyses> = Analyses[Name] extends {
  requestBody: infer Body;
}
  ? Json<Body>
  : never;

/** The fit that views and analyses are about, unless they name another. */
export const FitIdContext = createContext("");
/** The population of that fit whose own network the views are about; null for the whole. */
export const PopulationContext = createContext<string | null>(null);

/** A running job is asked after again as soon as the server's short wait ends. */
export const JOB_WAIT_SECONDS = 0.5;

/** Query options, for `useQueries` over several fits. */
export function viewOptions<Name extends keyof Views>(
  source: Source,
  fitId: string,
  name: Name,
  question?: ViewQuestion<Name>,
) {
  return {
    queryKey: ["view", fitId, name, question ?? {}],
    queryFn: () => source.view(fitId, name, question ?? {}) as Promise<ViewAnswer<Name>>,
    staleTime: Number.POSITIVE_INFINITY,
    structuralSharing: false,
  };
}

type ViewSettings = { fitId?: string; enabled?: boolean; keepPrevious?: boolean };

export function useView<Name extends keyof Views>(
  name: Name,
  question?: ViewQuestion<Name>,
  { fitId, enabled = true, keepPrevious }: ViewSettings = {},
) {
  const mainId = use(FitIdContext);
  const population = use(PopulationContext);
  const asked = population && !fitId ? { ...question, population } : question;
  return useQuery<ViewAnswer<Name>>({
    ...viewOptions(useSource(), fitId ?? mainId, name, asked as ViewQuestion<Name>),
    enabled,
    placeholderData: keepPrevious ? (previous) => previous : undefined,
  });
}

export function analysisOptions(source: Source, fitId: string, name: string) {
  const queryKey = ["analysis", fitId, name];
  return {
    queryKey,
    queryFn: () =>
      source.analysis(fitId, name, queryClient.getQueryData(queryKey) ? JOB_WAIT_SECONDS : 0),
  };
}

/** The analysis last asked for, followed until it ends. Only the owner can start one. */
export function useAnalysis<Name extends keyof Analyses>(name: Name) {
  const source = useSource();
  const fitId = use(FitIdContext);
  const { queryKey, queryFn } = analysisOptions(source, fitId, name);
  const latest = useQuery({
    queryKey,
    queryFn,
    refetchInterval: ({ state }) => !state.error && isActive(state.data) && 1,
  });
  const change = useMutation({
    mutationFn: ({ route, body }: { route: string; body?: unknown }) =>
      callFit<AnalysisJob>("post", fitId, `analyses/${route}`, { body }),
    async onSuccess(job) {
      await queryClient.cancelQueries({ queryKey });
      queryClient.setQueryData(queryKey, job);
    },
  });
  const job = latest.data;
  const failure = job?.status === "failed" ? new Error(job.error ?? "It failed.") : null;
  return {
    job: job as Job | null | undefined,
    /** Not kept in an offline report. */
    question: (job?.question ?? undefined) as AnalysisQuestion<Name> | undefined,
    answer: (job?.answer ?? undefined) as AnalysisAnswer<Name> | undefined,
    loading: latest.isPending,
    running: change.isPending || isActive(job),
    error: change.error ?? latest.error ?? failure,
    canStart: source.access === "owner",
    start: (body: Partial<AnalysisQuestion<Name>>) => change.mutate({ route: name, body }),
    cancel: () => change.mutate({ route: `${name}/cancel` }),
  };
}
