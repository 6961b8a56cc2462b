import { type Fit, useExamples, useStartFit } from "../api";
import { Button, ErrorNotice, Notice } from "../ui";

/** For an example from a paper: a switch between Edgewise's defaults and the paper's analysis. */
export function PublishedAnalysis({ fit }: { fit: Fit }) {
  const example = useExamples().data?.find(({ name }) => name === fit.example);
  const start = useStartFit();
  if (!example?.published) return null;
  const plain = fit.recipe.robust === false;
  const recipe = plain ? example.recipe : example.published;
  const body = { model: fit.model, ...fit.options, recipe: { ...recipe, where: fit.recipe.where } };
  return (
    <>
      <Notice
        action={
          <Button
            size="small"
            busy={start.isPending}
            onClick={() => start.mutate({ studyId: fit.study_id, body })}
          >
            {plain ? "Use the default protections" : "Show the published analysis"}
          </Button>
        }
      >
        {plain
          ? "This is the plain analysis, as published: nothing is corrected for outliers or mixed cells."
          : "This network is protected against outliers and mixed cells. The published one was not."}
      </Notice>
      <ErrorNotice error={start.error} />
    </>
  );
}
