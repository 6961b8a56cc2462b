import type { ViewAnswer } from "../../api";
import { Chart, type Figure } from "../../charts/Chart";
import { useViewState } from "../../state/address";
import { textKey } from "../../state/viewKey";
import { Disclosure, Facts, Field, Scroll } from "../../ui";

export type Check = ViewAnswer<"trust">["checks"][number];

const ROWS_SHOWN_OPEN = 12;

/** Which of a check's figures the reader chose. */
export const galleryKey = (key: string) => textKey(`trust-${key}`);

export function Evidence({ check }: { check: Check }) {
  const { figures, gallery, facts, table } = check;
  const open = check.key !== "convergence" && (table?.rows.length ?? 0) <= ROWS_SHOWN_OPEN;
  return (
    <>
      <div className="columns trust-columns">
        <div className="stack trust-words">
          {check.explanation && <p className="muted small">{check.explanation}</p>}
          {facts.length > 0 && (
            <Facts
              facts={facts.map(({ name, value, meaning }) => [
                name,
                <>
                  {value} <span className="trust-meaning">{meaning}</span>
                </>,
              ])}
            />
          )}
          {table && figures.length <= 1 && <Table table={table} open={open} />}
        </div>
        {figures.length === 1 && <Chart figure={figures[0]} />}
        {gallery.length > 0 && <Gallery figures={gallery} viewKey={galleryKey(check.key)} />}
      </div>
      {figures.length > 1 && (
        <>
          <div className="columns trust-columns">
            {figures.map((figure) => (
              <Chart key={figure.title} figure={figure} />
            ))}
          </div>
          {table && <Table table={table} open={open} />}
        </>
      )}
    </>
  );
}

function Gallery(props: { figures: Figure[]; viewKey: ReturnType<typeof textKey> }) {
  const { figures } = props;
  const [title, setTitle] = useViewState(props.viewKey);
  const figure = figures.find((each) => each.title === title) ?? figures[0];
  return (
    <div className="stack tight">
      <Chart figure={figure} />
      {figures.length > 1 && (
        <Field label="Show">
          <select value={figure.title} onChange={({ target }) => setTitle(target.value)}>
            {figures.map((each) => (
              <option key={each.title} value={each.title}>
                {each.title}
              </option>
            ))}
          </select>
        </Field>
      )}
    </div>
  );
}

function Table({ table, open }: { table: NonNullable<Check["table"]>; open: boolean }) {
  return (
    <Disclosure summary={table.caption} open={open}>
      <Scroll label={table.caption} maxHeight={320}>
        <table className="table trust-table">
          <thead>
            <tr>
              {table.columns.map((column) => (
                <th key={column}>{column}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {table.rows.map(([name, ...cells]) => (
              <tr key={[name, ...cells].join()}>
                <th scope="row">{name}</th>
                {cells.map((cell, index) => (
                  <td key={table.columns[index + 1]}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
    </Disclosure>
  );
}
