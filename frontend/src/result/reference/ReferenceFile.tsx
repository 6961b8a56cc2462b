import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { api, queryClient, unwrap } from "../../api";
import {
  Button,
  Card,
  count,
  Empty,
  ErrorNotice,
  Field,
  FileButton,
  Loading,
  Segmented,
} from "../../ui";
import { useResult } from "../context";
import { type Change, Names, type Reference } from "./Names";

const PATH = "/api/studies/{study_id}/reference";
const THROUGH = [
  { value: "0", label: "Direct only" },
  { value: "1", label: "Through one" },
  { value: "2", label: "Through two" },
];

/** The study's reference: what it is, which names it leaves over, and for the owner, changing it. */
export function ReferenceFile() {
  const { network, fit } = useResult();
  const { reference } = network;
  const params = { path: { study_id: fit?.study_id ?? "" } };
  const change = useMutation({
    mutationFn: (call: () => Promise<unknown>) => call(),
    // One at a time: typing "CD45" passes through "CD4".
    scope: { id: "reference" },
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["view"] }),
  });

  function upload([file]: File[]) {
    const form = new FormData();
    form.set("files", file);
    change.mutate(() => unwrap(api.POST(PATH, { params, body: form as never })));
  }

  const uploadButton = fit && (
    <FileButton icon={Upload} onFiles={upload}>
      {reference ? "Replace" : "Upload a reference"}
    </FileButton>
  );
  const state = change.isPending ? <Loading /> : <ErrorNotice error={change.error} />;
  if (!reference) {
    return (
      <Card>
        <Empty title="No reference network" action={uploadButton}>
          Score the result against what is already known: a download from OmniPath, SIGNOR, STRING,
          BioGRID, TRRUST or RegulonDB, or your own list of links. Antibodies are matched to their
          genes.
        </Empty>
        {state}
      </Card>
    );
  }
  const edit = (body: Change) =>
    change.mutate(() => unwrap(api.PATCH(PATH, { params, body: body as never })));
  const nodes = network.expression ? "genes" : "markers";
  return (
    <Card
      title={reference.name}
      description={
        reference.pairs
          ? `The reference joins ${count(reference.pairs, "pair")} of this fit’s ${nodes}.`
          : `The reference joins none of this fit’s ${nodes}, so nothing is scored.`
      }
    >
      {fit ? (
        <>
          <Columns reference={reference} onChange={(columns) => edit({ columns })} />
          <div className="field">
            <span className="field-label">Known paths through proteins that were not measured</span>
            <Segmented
              label="Known paths through proteins that were not measured"
              value={String(reference.through)}
              options={THROUGH}
              onChange={(through) => edit({ through: Number(through) })}
            />
          </div>
        </>
      ) : (
        reference.method && <p>{reference.method}</p>
      )}
      <Names
        key={`${reference.name} ${reference.columns}`}
        reference={reference}
        onChange={fit && edit}
      />
      {fit && (
        <div className="row tight">
          {uploadButton}
          <Button
            variant="quiet"
            onClick={() => change.mutate(() => unwrap(api.DELETE(PATH, { params })))}
          >
            Remove
          </Button>
        </div>
      )}
      {state}
    </Card>
  );
}

type ColumnsProps = { reference: Reference; onChange: (columns: [string, string]) => void };

function Columns({ reference: { columns, column_choices: choices }, onChange }: ColumnsProps) {
  if (!columns || choices.length <= 2) return null;
  const [from, to] = columns;
  const select = (label: string, value: string, chosen: (name: string) => [string, string]) => (
    <Field label={label}>
      <select value={value} onChange={({ target }) => onChange(chosen(target.value))}>
        {choices.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </Field>
  );
  return (
    <div className="row tight">
      {select("From column", from, (name) => [name, name === to ? from : to])}
      {select("To column", to, (name) => [name === from ? to : from, name])}
    </div>
  );
}
