import { hashKey } from "@tanstack/react-query";
import type { Schemas } from "../api";
import { UploadProgress } from "../start/UploadProgress";
import { Button, Card, count, ErrorNotice, Notice } from "../ui";
import { useSetup } from "./useSetup";

/** What is on its way to the server, and what became of it. */
export function SavingNotices() {
  const { saving, upload, added, undo } = useSetup();
  const replaced = added && whatWasReplaced(added);
  return (
    <>
      {saving.offline && (
        <Notice level="warning">
          Edgewise cannot be reached. Keep this tab open, and your edits are saved once it is back.
        </Notice>
      )}
      <ErrorNotice error={saving.refusal} />
      {upload.running && (
        <Card>
          <UploadProgress upload={upload} />
        </Card>
      )}
      <ErrorNotice error={upload.error} />
      {replaced && (
        <Notice
          action={
            <Button size="small" aria-label="Take this back" onClick={undo}>
              Undo
            </Button>
          }
        >
          {replaced}
        </Notice>
      )}
    </>
  );
}

function whatWasReplaced({ before, files, recipe, suggested }: Schemas["Addition"]): string {
  const names = before.files.flatMap(({ id, name, without }) => {
    const now = files.find((file) => file.id === id);
    return now ? now.without.filter((member) => !without.includes(member)) : [name];
  });
  const what = names.length > 1 ? count(names.length, "file") : names[0];
  if (what) return `Replaced ${what}.`;
  const loaded = hashKey([recipe, suggested]) !== hashKey([before.recipe, before.suggested]);
  return loaded && files.length === before.files.length ? "The recipe is loaded." : "";
}
