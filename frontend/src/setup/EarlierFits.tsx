import { type Fit, useStudyFits } from "../api";
import { withDistinctTitles } from "../result/fits/names";
import { Link } from "../shell/Link";
import { Badge, Card, dateTime, Scroll, sentenceCase } from "../ui";

export function EarlierFits({ studyId }: { studyId: string }) {
  const fits = useStudyFits(studyId).data;
  if (!fits?.length) return null;
  return (
    <Card title="Networks found so far">
      <Scroll label="Networks found so far" maxHeight={280}>
        <ul className="stack earlier-fits">
          {withDistinctTitles(fits)
            .toReversed()
            .map((fit) => (
              <li key={fit.id}>
                <Link to={`/fits/${fit.id}`}>{fit.title}</Link>{" "}
                {fit.status !== "done" && (
                  <Badge tone={fit.status === "failed" ? "error" : undefined}>
                    {sentenceCase(fit.status)}
                  </Badge>
                )}
                <p className="muted small">
                  {[
                    ...scopeOf(fit).filter((part) => !fit.title.includes(part)),
                    dateTime(fit.created_at),
                  ].join(" · ")}
                </p>
              </li>
            ))}
        </ul>
      </Scroll>
    </Card>
  );
}

function scopeOf({ recipe, options }: Fit): string[] {
  const compared = (options.between as string[] | undefined)?.join(" against ");
  const kept = Object.values(recipe.where).map((values) => values.join(", "));
  return [compared ?? [], kept, recipe.gate?.split("/").at(-1) ?? []].flat();
}
