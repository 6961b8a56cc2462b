import { Card, count, Disclosure, Field, grouped, Segmented } from "../ui";
import { Levels } from "./Cells";
import { ImportButton, NumberInput } from "./inputs";
import { Switch } from "./Scales";
import { useSetup } from "./useSetup";

const GENES_NAMED = 12;
const LAYOUTS = [
  { value: "cells", label: "A row is a cell" },
  { value: "cells-in-columns", label: "A column is a cell" },
  { value: "genes-in-rows", label: "A row is a gene" },
  { value: "genes-in-columns", label: "A column is a gene" },
] as const;

export function LayoutChoice() {
  const { recipe, inspection, change } = useSetup();
  const turned = inspection.checks.some(({ kind }) => kind === "turned");
  const found = turned ? "cells-in-columns" : inspection.layout;
  return (
    <Segmented
      label="How the table is laid out"
      value={recipe.layout === "auto" ? found : recipe.layout}
      options={LAYOUTS}
      onChange={(layout) => change({ layout })}
    />
  );
}

export function Expression() {
  const { recipe, inspection, change } = useSetup();
  const { matrix, markers, filters } = inspection;
  const inReference = matrix?.genes_in_reference ?? null;
  const groups = matrix?.replicate_groups ?? null;
  const more =
    markers.length > GENES_NAMED ? ` and ${grouped(markers.length - GENES_NAMED)} more` : "";
  return (
    <Card
      title="Expression matrix"
      description={
        matrix &&
        `${count(matrix.genes_found, "gene")} measured in ${count(matrix.arrays_found, "sample")}.`
      }
      actions={<LayoutChoice />}
    >
      {markers.length > 0 && (
        <p>
          <span className="muted">Genes kept:</span> {markers.slice(0, GENES_NAMED).join(", ")}
          {more}.
        </p>
      )}
      <div className="columns settings">
        <Field label="Keep the genes that vary most" hint="With fewer genes the fit is quicker.">
          <NumberInput
            min={2}
            step={1}
            placeholder="All genes"
            value={recipe.most_variable}
            onCommit={(most_variable) => change({ most_variable })}
          />
        </Field>
        <div className="stack tight">
          <Switch
            checked={recipe.reference_only}
            disabled={inReference === null && !recipe.reference_only}
            onChange={(reference_only) => change({ reference_only })}
            hint={
              inReference === null
                ? "Needs a known network."
                : `It has ${count(inReference, "gene")} of this matrix.`
            }
          >
            Keep only the genes in the known network
          </Switch>
          <Switch
            checked={recipe.average_replicates}
            disabled={groups === null && !recipe.average_replicates}
            onChange={(average_replicates) => change({ average_replicates })}
            hint={
              groups === null
                ? "No replicates were found. A sample sheet can name them."
                : `This leaves ${count(groups, "sample")}.`
            }
          >
            Average replicates
          </Switch>
        </div>
      </div>
      <div className="imports">
        <div>
          <ImportButton kind="names">Gene names</ImportButton>
          {matrix?.genes_named
            ? `${count(matrix.genes_named, "identifier")} named`
            : "Identifier, then name"}
        </div>
        <div>
          <ImportButton kind="regulators">Regulators</ImportButton>
          {matrix?.regulators_found == null
            ? "One name a line"
            : `${grouped(matrix.regulators_found)} in the matrix`}
        </div>
        <div>
          <ImportButton kind="reference">Known network</ImportButton>
          {matrix?.genes_in_reference == null
            ? "Such as RegulonDB’s"
            : `Covers ${count(matrix.genes_in_reference, "gene")} of the matrix`}
        </div>
        <div>
          <ImportButton kind="samples">Sample sheet</ImportButton>
          Conditions, replicates
        </div>
      </div>
      {filters.length > 0 && (
        <Disclosure summary="Keep only some samples">
          {filters.map((filter) => (
            <Levels key={filter.column} filter={filter} />
          ))}
        </Disclosure>
      )}
    </Card>
  );
}
