import { Checkbox, Disclosure, Field, numberFault, readNumber, sentenceCase } from "../ui";
import {
  type JsonSchema,
  limitsOf,
  listHint,
  listToText,
  type Option,
  optionsOf,
  textToList,
} from "./schema";

export type OptionValues = Record<string, unknown>;

type Props = {
  schema: JsonSchema;
  /** Only the options that were changed; the rest keep their defaults. */
  values: OptionValues;
  onChange: (values: OptionValues) => void;
  /** Options that the caller asks for in its own way. */
  omit?: string[];
};

/** A form for a JSON schema of options. Give it a `key` that changes with the schema. */
export function OptionsForm({ schema, values, onChange, omit = [] }: Props) {
  const options = optionsOf(schema).filter(({ name }) => !omit.includes(name));
  const controls = (advanced: boolean) =>
    options
      .filter((option) => Boolean(option.advanced) === advanced)
      .map((option) => (
        <Control
          key={option.name}
          option={option}
          value={values[option.name]}
          onChange={(value) => {
            const { [option.name]: _, ...rest } = values;
            onChange(value === undefined ? rest : { ...rest, [option.name]: value });
          }}
        />
      ));
  const [plain, advanced] = [controls(false), controls(true)];
  return (
    <div className="stack">
      {plain.length > 0 && <div className="options">{plain}</div>}
      {advanced.length > 0 && (
        <Disclosure summary="Advanced">
          <div className="options">{advanced}</div>
        </Disclosure>
      )}
    </div>
  );
}

type ControlProps = { option: Option; value: unknown; onChange: (value: unknown) => void };

function Control({ option, value, onChange }: ControlProps) {
  const label = option.title ?? sentenceCase(option.name);
  if (option.type === "boolean") {
    return (
      <div className="field">
        <Checkbox checked={Boolean(value ?? option.default)} onChange={onChange}>
          {label}
        </Checkbox>
        <span className="muted small">{option.description}</span>
      </div>
    );
  }
  return (
    <Field label={label} hint={option.description}>
      <Input {...{ option, value, onChange }} />
    </Field>
  );
}

function Input({ option, value, onChange }: ControlProps) {
  const choices = option.enum;
  if (choices) {
    return (
      <select
        value={String(value ?? option.default ?? "")}
        onChange={({ target }) => onChange(choices.find((one) => String(one) === target.value))}
      >
        {option.default == null && <option value="">Automatic</option>}
        {choices.map((choice) => (
          <option key={choice} value={choice}>
            {sentenceCase(String(choice))}
          </option>
        ))}
      </select>
    );
  }
  if (option.type === "array") {
    return (
      <textarea
        rows={2}
        required={option.needed}
        placeholder={listToText(option.default).replaceAll("\n", ", ") || listHint(option)}
        defaultValue={listToText(value)}
        onChange={({ target }) => onChange(textToList(target.value, option))}
      />
    );
  }
  const numeric = option.type === "number" || option.type === "integer";
  return (
    <input
      required={option.needed}
      placeholder={option.needed ? "" : String(option.default ?? "Automatic")}
      defaultValue={String(value ?? "")}
      onChange={({ target }) => {
        const text = target.value.trim();
        const fault = numeric ? numberFault(text, limitsOf(option)) : "";
        target.setCustomValidity(fault);
        // What will not do goes on as text, so that the server names it too.
        onChange(text === "" ? undefined : numeric && !fault ? readNumber(text) : text);
      }}
    />
  );
}
