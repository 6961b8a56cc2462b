import { Download, RotateCcw, Undo2, Upload } from "lucide-react";
import type { FitBody } from "../api";
import { saveFile } from "../charts/pictures";
import { named } from "../start/upload";
import { Button, FileButton } from "../ui";
import { useSetup } from "./useSetup";

/** A recipe file is the body of a fit, so the command line and scripts take it too. */
export function RecipeButtons({ body }: { body: FitBody }) {
  const { study, saving, edit, undo, addFiles } = useSetup();
  const save = () => {
    const text = JSON.stringify(body, null, 2);
    saveFile(new Blob([text], { type: "application/json" }), `${study.name} recipe`, "json");
  };
  const reset = () => edit({ recipe: study.default_recipe, suggested: {} });
  const unsaved = saving.offline ? "Not saved yet" : "Saving";
  return (
    <div className="row tight">
      <span className="muted small saving">{saving.unsent.length ? unsaved : "Saved"}</span>
      <Button variant="quiet" icon={Undo2} disabled={!undo} onClick={undo}>
        Undo
      </Button>
      <Button
        variant="quiet"
        icon={RotateCcw}
        title="Let Edgewise decide everything again"
        onClick={reset}
      >
        Reset
      </Button>
      <Button icon={Download} title="Keep these settings for other files" onClick={save}>
        Save recipe
      </Button>
      <FileButton icon={Upload} onFiles={(files) => addFiles(named(files), "recipe")}>
        Load recipe
      </FileButton>
    </div>
  );
}
