import { useState } from "react";
import type { AnalysisQuestion, ViewAnswer } from "../../api";
import { useResult } from "../../result";
import { Button, Checkbox, count, Field, numberFault, readNumber, splitNumbers } from "../../ui";

type Question = Partial<AnalysisQuestion<"replicates">>;
type Props = {
  trust: ViewAnswer<"trust">;
  last: Question | undefined;
  onStart: (question: Question) => void;
};

export function ReplicateForm({ trust, last, onStart }: Props) {
  const { model } = useResult().network;
  const [sizes, setSizes] = useState(
    (last?.sizes?.length ? last.sizes : trust.replicate_sizes).join(" "),
  );
  const [subsets, setSubsets] = useState(String(last?.subsets ?? 8));
  const [models, setModels] = useState(last?.models?.length ? last.models : [model]);
  const largest = Math.floor(trust.stored_cells / 2);
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        onStart({
          sizes: splitNumbers(sizes).map(readNumber),
          subsets: Number(subsets),
          models,
        });
      }}
    >
      <div className="row trust-form">
        <Field label="Subset sizes" hint={`From 20 to ${count(largest, trust.row_noun)}`}>
          <input
            required
            value={sizes}
            onChange={({ target }) => {
              const faulty = splitNumbers(target.value).some((size) =>
                numberFault(size, { whole: true }),
              );
              target.setCustomValidity(
                faulty
                  ? "Enter whole numbers with spaces between them, such as 100 500 2,000."
                  : "",
              );
              setSizes(target.value);
            }}
          />
        </Field>
        <Field label="Subsets of each size" hint={`Fewer where the ${trust.row_noun}s run out`}>
          <input
            type="number"
            required
            min={2}
            max={50}
            value={subsets}
            onChange={({ target }) => setSubsets(target.value)}
          />
        </Field>
      </div>
      <fieldset className="row trust-models" aria-label="Models">
        {trust.replicate_models.map(({ name, title, compiles }) => (
          <Checkbox
            key={name}
            checked={models.includes(name)}
            onChange={(on) =>
              setModels(on ? [...models, name] : models.filter((other) => other !== name))
            }
          >
            {title} {compiles && <span className="muted small">(slow to start)</span>}
          </Checkbox>
        ))}
      </fieldset>
      <div>
        <Button type="submit" disabled={models.length === 0}>
          Run the replicate study
        </Button>
      </div>
    </form>
  );
}
