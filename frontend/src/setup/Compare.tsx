import { hashKey, keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Fit, type FitBody, type Schemas, unwrap, useModels, useStartFit } from "../api";
import { OptionsForm, type OptionValues } from "../options/OptionsForm";
import { Button, Dialog, Disclosure, ErrorNotice, Field, Notice, Segmented } from "../ui";

type Factor = Schemas["Factor"];
type Props = { studyId: string; recipe: Fit["recipe"]; factors: Factor[]; disabled?: boolean };
type Question = "between" | "control" | "along";

const ASKED_HERE = ["between", "control", "by", "along", "order", "across"];

/** A button that asks what to compare, or nothing if the samples do not differ. */
export function Compare(props: Props) {
  const [open, setOpen] = useState(false);
  if (!props.factors.length) return null;
  const title = `Compare ${props.factors[0].column === "population" ? "populations" : "conditions"}`;
  return (
    <>
      <Button disabled={props.disabled} onClick={() => setOpen(true)}>
        {title}
      </Button>
      {open && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          <CompareForm {...props} />
        </Dialog>
      )}
    </>
  );
}

type ChoiceProps = {
  label: string;
  value: string;
  values: string[];
  blank?: string;
  onChange: (value: string) => void;
};

function Choice({ label, value, values, blank, onChange }: ChoiceProps) {
  return (
    <Field label={label}>
      <select value={value} onChange={({ target }) => onChange(target.value)}>
        {blank && <option value="">{blank}</option>}
        {values.map((one) => (
          <option key={one} value={one}>
            {one}
          </option>
        ))}
      </select>
    </Field>
  );
}

type OrderProps = { levels: string[]; order: string[]; onChange: (order: string[]) => void };

function Order({ levels, order, onChange }: OrderProps) {
  return (
    <fieldset className="field">
      <legend className="field-label">Order of the trend</legend>
      <div className="row tight chips">
        {levels.map((level) => {
          const place = order.indexOf(level);
          return (
            <button
              key={level}
              type="button"
              aria-pressed={place >= 0}
              onClick={() => onChange(place < 0 ? [...order, level] : order.toSpliced(place, 1))}
            >
              {level} {place >= 0 && <span className="number">step {place + 1}</span>}
            </button>
          );
        })}
      </div>
      <span className="muted small">
        Click two or more values, lowest first. Click one again to leave it out.
      </span>
    </fieldset>
  );
}

function CompareForm(props: Props) {
  const { factors } = props;
  const model = useModels().data?.find(({ name }) => name === "compare");
  const [factor, setFactor] = useState(factors[0]);
  return (
    <>
      <p className="muted">{model?.sentence}</p>
      {factors.length > 1 && (
        <Choice
          label="Compare by"
          value={factor.column}
          values={factors.map(({ column }) => column)}
          onChange={(name) => setFactor(factors.find(({ column }) => column === name) ?? factor)}
        />
      )}
      <Questions key={factor.column} {...props} factor={factor} schema={model?.options} />
    </>
  );
}

type QuestionsProps = Props & { factor: Factor; schema?: Schemas["ModelInfo"]["options"] };

function Questions({ studyId, recipe, factors, factor, schema }: QuestionsProps) {
  const { column: by, levels, ordered } = factor;
  const others = factors.filter(({ column }) => ![by, "population"].includes(column));
  const [question, setQuestion] = useState<Question>(ordered ? "along" : "between");
  const [between, setBetween] = useState(levels.slice(0, 2));
  const [order, setOrder] = useState(ordered ? levels : []);
  const [within, setWithin] = useState<Record<string, string>>({});
  const [across, setAcross] = useState("");
  const [options, setOptions] = useState<OptionValues>({});
  const start = useStartFit();

  const asked = {
    between: { by, between },
    control: { by, control: between[0] },
    along: { along: by, order: ordered && hashKey(order) === hashKey(levels) ? undefined : order },
  };
  const kept = Object.entries(within).flatMap(([name, level]) => (level ? [[name, [level]]] : []));
  const where = { ...(recipe.where as object), ...Object.fromEntries(kept) };
  const body = { ...asked[question], across: across || undefined, recipe: { ...recipe, where } };
  const complete = question !== "along" || order.length > 1;
  const design = useDesign(studyId, body, complete);
  const questions: { value: Question; label: string }[] = [
    { value: "between", label: "Two of them" },
    { value: "control", label: "Each against a control" },
    { value: "along", label: "A trend" },
  ];
  const sides = { between: ["Baseline", "Compared with"], control: ["Control"], along: [] };
  return (
    <>
      {levels.length > 2 && (
        <Segmented label="Question" value={question} options={questions} onChange={setQuestion} />
      )}
      {question === "along" && <Order levels={levels} order={order} onChange={setOrder} />}
      <div className="options">
        {sides[question].map((label, side) => (
          <Choice
            key={label}
            label={label}
            value={between[side]}
            values={levels}
            onChange={(value) =>
              setBetween(between.includes(value) ? between.toReversed() : between.with(side, value))
            }
          />
        ))}
        {others
          .filter(({ column }) => column !== across)
          .map(({ column, levels }) => (
            <Choice
              key={column}
              label={`Within ${column}`}
              value={within[column] ?? ""}
              values={levels}
              blank="All, held fixed"
              onChange={(level) => setWithin({ ...within, [column]: level })}
            />
          ))}
        {others.length > 0 && (
          <Choice
            label="Does the change differ by"
            value={across}
            values={others.map(({ column }) => column).filter((column) => !within[column])}
            blank="Do not ask"
            onChange={setAcross}
          />
        )}
      </div>
      {schema && (
        <Disclosure summary="Options">
          <OptionsForm schema={schema} values={options} onChange={setOptions} omit={ASKED_HERE} />
        </Disclosure>
      )}
      <div className="stack tight" role="status" aria-busy={design.isFetching}>
        {design.data?.map(({ level, text }) => (
          <Notice key={text} level={level}>
            {text}
          </Notice>
        ))}
      </div>
      <ErrorNotice error={design.error ?? start.error} />
      <Button
        variant="primary"
        busy={start.isPending}
        disabled={design.isError || !complete}
        onClick={() => start.mutate({ studyId, body: { ...options, ...body, model: "compare" } })}
      >
        Find what changed
      </Button>
    </>
  );
}

/** The design in one sentence, then any warnings. */
function useDesign(study_id: string, body: FitBody, enabled: boolean) {
  const params = { path: { study_id } };
  return useQuery({
    queryKey: ["design", study_id, body],
    queryFn: ({ signal }) =>
      unwrap(api.POST("/api/studies/{study_id}/design", { params, body, signal })),
    enabled,
    placeholderData: enabled ? keepPreviousData : undefined,
    gcTime: 0,
  });
}
