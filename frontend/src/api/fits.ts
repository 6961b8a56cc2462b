/** Starting and following fits, for their owner. */
import { useMutation, useQuery } from "@tanstack/react-query";
import { navigate } from "../state/address";
import { api, queryClient, type Schemas, unwrap } from "./client";
import { JOB_WAIT_SECONDS, type ViewAnswer } from "./results";
import { isActive } from "./source";

export type Fit = Schemas["FitInfo"];
/** The model, the recipe and the model's options, flat. */
export type FitBody = Record<string, unknown>;

export function useModels() {
  return useQuery({
    queryKey: ["models"],
    queryFn: () => unwrap(api.GET("/api/models")),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function useExamples() {
  return useQuery({ queryKey: ["examples"], queryFn: () => unwrap(api.GET("/api/examples")) });
}

export function useSession() {
  return useQuery({ queryKey: ["session"], queryFn: () => unwrap(api.GET("/api/session")) });
}

export function useFit(fit_id: string) {
  const queryKey = ["fit", fit_id];
  return useQuery({
    queryKey,
    queryFn() {
      const wait = queryClient.getQueryData(queryKey) ? JOB_WAIT_SECONDS : 0;
      const params = { path: { fit_id }, query: { wait } };
      return unwrap(api.GET("/api/fits/{fit_id}", { params }));
    },
    refetchInterval: ({ state }) => !state.error && isActive(state.data) && 1,
    refetchIntervalInBackground: true,
  });
}

/** The graph so far, which a fit has once it has run for two seconds. */
export function useProvisional({ id: fit_id, status }: Fit) {
  const params = { path: { fit_id } };
  return useQuery({
    queryKey: ["provisional", fit_id],
    queryFn() {
      const graph = unwrap(api.GET("/api/fits/{fit_id}/provisional", { params }));
      // The client's types widen tuples to arrays.
      return graph as Promise<ViewAnswer<"graph"> | null>;
    },
    enabled: status === "running",
    refetchInterval: 500,
    gcTime: 0,
  });
}

export function useStudyFits(study_id: string | undefined) {
  const params = { path: { study_id: study_id as string } };
  return useQuery({
    queryKey: ["fits", study_id],
    queryFn: () => unwrap(api.GET("/api/studies/{study_id}/fits", { params })),
    enabled: study_id !== undefined,
    refetchInterval: ({ state }) => !state.error && !!state.data?.some(isActive) && 1000,
  });
}

export async function createFit(study_id: string, body: FitBody): Promise<Fit> {
  const params = { path: { study_id } };
  const fit = await unwrap(api.POST("/api/studies/{study_id}/fits", { params, body }));
  queryClient.setQueryData(["fit", fit.id], fit);
  queryClient.invalidateQueries({ queryKey: ["fits", study_id] });
  return fit;
}

/** `mutate({ studyId, body })` asks for a fit and opens its page, on `view` if given. */
export function useStartFit() {
  return useMutation({
    mutationFn: (asked: { studyId: string; body: FitBody; view?: string }) =>
      createFit(asked.studyId, asked.body),
    onSuccess: (fit, { view }) => navigate(`/fits/${fit.id}${view ? `?${view}` : ""}`),
  });
}

export function useCancelFit(fit_id: string) {
  return useMutation({
    mutationFn: () =>
      unwrap(api.POST("/api/fits/{fit_id}/cancel", { params: { path: { fit_id } } })),
    onSuccess: (fit) => queryClient.setQueryData(["fit", fit_id], fit),
  });
}
