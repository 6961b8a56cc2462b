import { useState } from "react";
import { Card, Checkbox, count, Disclosure } from "../../ui";
import { useSetup } from "../useSetup";
import { CellMap } from "./CellMap";
import { cellTypes } from "./edits";
import { Heatmap } from "./Heatmap";
import { PopulationList } from "./PopulationList";
import { Shares } from "./Shares";
import "./cellTypes.css";

export function CellTypes() {
  const { recipe, inspection, change } = useSetup();
  const [pointed, setPointed] = useState<string>();
  // While an error holds the study up, the last populations stay, so that it can be undone here.
  const [last, setLast] = useState(inspection.populations);
  if (inspection.populations && inspection.populations !== last) setLast(inspection.populations);
  const asOne = recipe.populations ? recipe.populations === "none" : recipe.robust === false;
  const found = asOne || inspection.ready ? inspection.populations : last;
  if (!found && !asOne && !inspection.ready) return null;

  const types = cellTypes(found?.rows ?? []);
  const overview = found && (
    <div className="overview">
      <PopulationList {...{ found, types }} onPoint={setPointed} />
      <CellMap {...{ types, pointed }} />
    </div>
  );
  const source = found?.labelled
    ? "from your own labels"
    : "found by their markers. Check the names, which are suggestions";
  return (
    <Card
      className="cell-types"
      title="Cell types"
      description={
        asOne
          ? "Not looked for. If the cells are a mix, markers of the same type will look linked."
          : types.length > 1
            ? `Links are judged within ${count(types.length, "population")}, ${source}.`
            : found && "The cells form one population."
      }
      actions={
        <Checkbox checked={asOne} onChange={(on) => change({ populations: on ? "none" : "auto" })}>
          Take the cells as one type
        </Checkbox>
      }
    >
      {found && !asOne && (
        <>
          {found.rows.length > 1 ? (
            overview
          ) : (
            <Disclosure summary="Map of the cells">{overview}</Disclosure>
          )}
          <Disclosure summary="Marker levels, and which markers define the types">
            <Heatmap {...{ found, types }} />
          </Disclosure>
          {found.samples.length > 1 && types.length > 1 && (
            <Disclosure summary="Shares by sample">
              <Shares {...{ found, types }} />
            </Disclosure>
          )}
        </>
      )}
    </Card>
  );
}
