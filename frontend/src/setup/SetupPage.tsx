import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "../api";
import { Link } from "../shell/Link";
import { StudyActions } from "../start/StudyActions";
import type { Study } from "../start/upload";
import { useFileDrop } from "../start/useFileDrop";
import { navigate } from "../state/address";
import { Button, Empty, Loading, Notice } from "../ui";
import { Cells } from "./Cells";
import { Checks } from "./Checks";
import { CellTypes } from "./cellTypes/CellTypes";
import { EarlierFits } from "./EarlierFits";
import { Expression } from "./Expression";
import { Files } from "./Files";
import { Gates } from "./Gates";
import { holdStill } from "./holdStill";
import { Launch } from "./Launch";
import { ModelChoice } from "./ModelChoice";
import { Panel } from "./Panel";
import { Question } from "./Question";
import { RecipeButtons } from "./RecipeButtons";
import { Samples } from "./Samples";
import { SavingNotices } from "./SavingNotices";
import { Scales } from "./Scales";
import { SetupContext, useSetupState } from "./useSetup";
import "./setup.css";

export default function SetupPage({ studyId }: { studyId: string }) {
  const { data, error } = useQuery({
    queryKey: ["study", studyId],
    queryFn: () =>
      unwrap(api.GET("/api/studies/{study_id}", { params: { path: { study_id: studyId } } })),
    // The editor starts from the saved recipe, so it must not start from an old copy.
    gcTime: 0,
  });
  if (data) return <Editor opened={data} />;
  if (!error) return <Loading />;
  return (
    <Empty title="This study cannot be opened" action={<Link to="/">Go to the start page</Link>}>
      {error.message}
    </Empty>
  );
}

function Editor({ opened }: { opened: Study }) {
  const state = useSetupState(opened);
  const { study, query, recipe } = state;
  const dragging = useFileDrop(state.addFiles);
  // An edit that the server refuses leaves the last answer on screen, beside the reason.
  const [inspection, setInspection] = useState(query.data);
  if (query.data && query.data !== inspection) setInspection(query.data);

  const failure = query.error && (
    <Notice
      level="error"
      action={
        <Button size="small" onClick={state.undo ?? (() => query.refetch())}>
          {state.undo ? "Undo" : "Try again"}
        </Button>
      }
    >
      {query.error.message}
    </Notice>
  );
  if (!inspection) {
    return <div className="page">{failure || <Loading label="Looking at your data" />}</div>;
  }
  const question = inspection.checks.find(({ kind }) => kind === "question");
  const body = { ...study.suggested, recipe };
  return (
    <SetupContext value={{ ...state, inspection }}>
      <div className={`page setup ${dragging ? "dragging" : ""}`}>
        <title>{`${study.name} · Edgewise`}</title>
        <header className="row spread">
          <div className="row tight">
            <h1>{study.name}</h1>
            <StudyActions study={study} onDeleted={() => navigate("/", { replace: true })} />
          </div>
          <RecipeButtons body={body} />
        </header>
        <aside className="stack" aria-label="Find the network">
          <Launch body={body} />
          {failure}
          <SavingNotices />
          <EarlierFits studyId={study.id} />
        </aside>
        <div className="stack sections" ref={holdStill}>
          {question ? (
            <Question question={question} />
          ) : (
            <>
              <Checks />
              {inspection.layout === "cells" ? (
                <>
                  <Panel />
                  <CellTypes />
                  <Scales />
                  <Samples />
                  <Gates />
                  <Cells />
                </>
              ) : (
                <>
                  <Expression />
                  <Scales />
                </>
              )}
              <ModelChoice />
            </>
          )}
          <Files />
        </div>
      </div>
    </SetupContext>
  );
}
