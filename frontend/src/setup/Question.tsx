import type { Schemas } from "../api";
import { Button, Card } from "../ui";
import { useSetup } from "./useSetup";

/** What the files cannot tell: each answer shows the table as it would then be read. */
export function Question({ question }: { question: Schemas["Check"] }) {
  const { change, query } = useSetup();
  return (
    <Card
      className="question"
      title={question.text}
      description="Each answer gives another network. Yours is kept in the recipe, and you can change it later."
    >
      <div className="answers">
        {question.remedies.map(({ label, recipe, preview }) => (
          <div key={label} className={preview.length ? "answer" : "other-answer"}>
            {preview.length > 0 && <Preview label={label} rows={preview} />}
            <Button disabled={query.isPlaceholderData} onClick={() => change(recipe)}>
              {label}
            </Button>
          </div>
        ))}
      </div>
    </Card>
  );
}

function Preview({ label, rows: [header, ...body] }: { label: string; rows: string[][] }) {
  const cells = (row: string[], Cell: "th" | "td") =>
    [...row.entries()].map(([column, text]) =>
      text ? (
        <Cell key={column} title={text}>
          {text}
        </Cell>
      ) : (
        <td key={column} />
      ),
    );
  return (
    <table className="preview" aria-label={`Preview: ${label}`}>
      <thead>
        <tr>{cells(header, "th")}</tr>
      </thead>
      <tbody>
        {[...body.entries()].map(([number, row]) => (
          <tr key={number}>{cells(row, "td")}</tr>
        ))}
      </tbody>
    </table>
  );
}
