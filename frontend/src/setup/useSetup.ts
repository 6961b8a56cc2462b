/** A study's set-up as it is edited, and what the server makes of it. */
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { createContext, use, useEffect, useState, useSyncExternalStore } from "react";
import { api, type Schemas, unwrap } from "../api";
import { type Study, useUpload } from "../start/upload";
import { saverOf, withUnsent } from "./saver";

export type Recipe = Study["recipe"];
export type Inspection = Schemas["Inspection"];
export type SideFileKind = NonNullable<Study["files"][number]["kind"]>;
type Setup = ReturnType<typeof useSetupState> & { inspection: Inspection };

export const SetupContext = createContext<Setup | null>(null);
export const useSetup = () => use(SetupContext) as Setup;

export function useSetupState(opened: Study) {
  const params = { path: { study_id: opened.id } };
  const saver = saverOf(opened);
  const state = useSyncExternalStore(saver.subscribe, () => saver.state);
  const study = { ...withUnsent(state), name: opened.name };
  const { recipe } = study;
  useEffect(() => {
    saver.refresh();
    // Another browser may have edited the study meanwhile.
    addEventListener("focus", saver.refresh);
    return () => removeEventListener("focus", saver.refresh);
  }, [saver]);

  const [added, setAdded] = useState<Schemas["Addition"]>();
  const upload = useUpload({
    studyId: study.id,
    ready: saver.refresh,
    async onAdded(addition) {
      await saver.added(addition);
      setAdded(addition);
    },
  });

  const files = JSON.stringify(state.saved.files.map(({ id, without }) => [id, without]));
  const query = useQuery({
    queryKey: ["inspection", study.id, files, study.reference, recipe],
    queryFn: ({ signal }) =>
      unwrap(api.POST("/api/studies/{study_id}/inspection", { params, body: recipe, signal })),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
  });

  return {
    study,
    files,
    recipe,
    query,
    upload,
    saving: state,
    /** The last upload, while it is what Undo would take back. */
    added: added?.before === state.history.at(-1)?.before ? added : undefined,
    /** A fit reads the files that the server has, so it waits for changes to them. */
    filesSettled: !upload.running && !state.unsent.some(({ after }) => after.files),
    edit: saver.edit,
    change: (changes: Partial<Recipe>) =>
      saver.edit({ recipe: { ...withUnsent(saver.state).recipe, ...changes } }),
    undo: state.history.length ? saver.undo : undefined,
    addFiles: upload.add,
  };
}

/** The record with one entry set, or removed if the value is undefined. */
export function withEntry<Value>(record: Record<string, Value>, key: string, value?: Value) {
  const { [key]: _, ...rest } = record;
  return value === undefined ? rest : { ...rest, [key]: value };
}
