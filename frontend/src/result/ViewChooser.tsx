import { useQueries } from "@tanstack/react-query";
import { analysisOptions, useSource } from "../api";
import { setView, useViewState } from "../state/address";
import { Segmented, Tabs } from "../ui";
import { useResult } from "./context";
import { partsFor, QUESTIONS, type Question, type Tab } from "./features";
import { OWN_TABS } from "./tabs";
import { TAB } from "./viewKeys";

/** The views that have something to show this reader. */
export function useViews(): Tab[] {
  const result = useResult();
  const { fitId, fit, network } = result;
  const source = useSource();
  const [current] = useViewState(TAB);
  const views = partsFor(network, "tabs", OWN_TABS);
  const jobs = useQueries({
    queries: views.map(({ id, analysis }) => ({
      ...analysisOptions(source, fitId, analysis ?? id),
      enabled: !fit && analysis !== undefined,
    })),
  });
  if (fit) return views;
  return views.filter(({ id, view, analysis, shared }, at) => {
    if (view && source.holds?.(fitId, view, network.population) === false) return false;
    const answered = analysis && (jobs[at].isPending ? id === current : jobs[at].data?.answer);
    return answered || (shared?.(result) ?? !analysis);
  });
}

/** A tab for each question, and under it the views that answer it. */
export function ViewChooser({ views, current }: { views: Tab[]; current: Tab }) {
  const answering = (question: Question) => views.filter((view) => view.question === question);
  const questions = (Object.keys(QUESTIONS) as Question[]).filter((one) => answering(one).length);
  const compared = useResult().network.kind === "difference";
  const labels = compared ? { ...QUESTIONS, links: "What changed?" } : QUESTIONS;
  const siblings = answering(current.question);
  return (
    <>
      <Tabs
        label="Questions"
        value={current.question}
        options={questions.map((value) => ({ value, label: labels[value] }))}
        onChange={(question) => setView(TAB, answering(question)[0].id)}
      />
      {siblings.length > 1 && (
        <Segmented
          label="View"
          value={current.id}
          options={siblings.map(({ id, title }) => ({ value: id, label: title }))}
          onChange={(id) => setView(TAB, id)}
        />
      )}
    </>
  );
}
