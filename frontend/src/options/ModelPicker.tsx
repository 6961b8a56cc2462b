import { useId, useState } from "react";
import type { Schemas } from "../api";
import { Disclosure } from "../ui";

type Model = Schemas["ModelInfo"];
type Props = {
  models: Model[];
  value: string | undefined;
  onChange: (name: string) => void;
};

/** One model for each question. The rest are folded away, under their usual names. */
export function ModelPicker({ models, value, onChange }: Props) {
  const group = useId();
  const firsts = models.filter(
    (model) => model.question && model === models.find((one) => one.question === model.question),
  );
  const others = models.filter((model) => !firsts.includes(model));
  const [open] = useState(others.some(({ name }) => name === value));
  const choice = ({ name }: Model, heading: string, text: string) => (
    <label key={name}>
      <input type="radio" name={group} checked={name === value} onChange={() => onChange(name)} />
      <span>
        <strong>{heading}</strong>
        <span className="muted small">{text}</span>
      </span>
    </label>
  );
  return (
    <div className="stack">
      <fieldset className="choices" aria-label="Your question">
        {firsts.map((model) => choice(model, model.question, `${model.title}. ${model.sentence}`))}
      </fieldset>
      {others.length > 0 && (
        <Disclosure summary="Other methods" open={open}>
          <fieldset className="choices" aria-label="Other methods">
            {others.map((model) => choice(model, model.title, model.sentence))}
          </fieldset>
        </Disclosure>
      )}
    </div>
  );
}
