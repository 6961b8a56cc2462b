import { hashKey } from "@tanstack/react-query";
import { useState } from "react";
import { type Schemas, useModels } from "../api";
import { ModelPicker } from "../options/ModelPicker";
import { OptionsForm, type OptionValues } from "../options/OptionsForm";
import { Card, Disclosure, Loaded } from "../ui";
import { type Inspection, useSetup } from "./useSetup";

type Model = Schemas["ModelInfo"];

/** The models that suit the data, and the one that will run. With none named, by their shape. */
function modelsFor(all: Model[], inspection: Inspection, model: unknown) {
  const kind = inspection.layout === "cells" ? "cells" : "expression";
  const roomy = all.filter(({ max_markers }) => inspection.markers.length <= max_markers);
  const usual =
    kind === "cells" && roomy.some(({ name }) => name === "sparse") ? "sparse" : "nodewise";
  const chosen = all.find(({ name }) => name === (model ?? usual));
  const offered = all.filter(
    (one) => one === chosen || (roomy.includes(one) && one.suits.includes(kind)),
  );
  return { offered, chosen };
}

export function ModelChoice() {
  const { study, inspection, edit } = useSetup();
  const { model, ...options } = study.suggested;
  // The form keeps its own text, so it starts anew when Undo or another tab changes the options.
  const settings = hashKey([study.suggested]);
  const [form, setForm] = useState({ settings, revision: 0 });
  if (form.settings !== settings) setForm({ settings, revision: form.revision + 1 });
  const enter = (suggested: OptionValues) => {
    setForm({ ...form, settings: hashKey([suggested]) });
    edit({ suggested });
  };
  return (
    <Loaded query={useModels()}>
      {(all) => {
        const { offered, chosen } = modelsFor(all, inspection, model);
        return (
          <Card title={`Model: ${chosen?.title ?? "automatic"}`} description={chosen?.sentence}>
            <Disclosure summary="Choose another model">
              <ModelPicker
                models={offered}
                value={chosen?.name}
                onChange={(name) => enter({ model: name })}
              />
            </Disclosure>
            {chosen && (
              <OptionsForm
                key={`${chosen.name} ${form.revision}`}
                schema={chosen.options}
                values={options}
                onChange={(values) => enter({ model: chosen.name, ...values })}
              />
            )}
          </Card>
        );
      }}
    </Loaded>
  );
}
