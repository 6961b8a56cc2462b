import { FileUp, FolderOpen, UploadCloud } from "lucide-react";
import { useRef } from "react";
import { queryClient } from "../api";
import { navigate } from "../state/address";
import { Button, ErrorNotice, FileButton } from "../ui";
import { UploadProgress } from "./UploadProgress";
import { named, useUpload } from "./upload";
import { useFileDrop } from "./useFileDrop";

export function DropZone() {
  const folder = useRef<HTMLInputElement>(null);
  const upload = useUpload({
    onFinished(study, errors) {
      queryClient.setQueryData(["study", study.id], study);
      queryClient.invalidateQueries({ queryKey: ["studies"] });
      if (!errors.length) navigate(`/studies/${study.id}`);
    },
  });
  const take = upload.add;
  const dragging = useFileDrop(take);
  return (
    <div className="stack">
      <section className={`drop-zone ${dragging ? "dragging" : ""}`} aria-label="Your data">
        <UploadCloud />
        {upload.running ? (
          <UploadProgress upload={upload} />
        ) : (
          <>
            <h2>Drop your files or a whole folder here</h2>
            <p className="muted">
              FCS, CSV, Excel, AnnData, 10x, Parquet or zip, as the instrument or program wrote
              them. Sample sheets, panels, workspaces and known networks can come along.
            </p>
            <div className="row">
              <FileButton icon={FileUp} multiple onFiles={(files) => take(named(files))}>
                Choose files
              </FileButton>
              <Button icon={FolderOpen} onClick={() => folder.current?.click()}>
                Choose a folder
              </Button>
              <input
                ref={folder}
                type="file"
                hidden
                {...{ webkitdirectory: "" }}
                onChange={({ target }) => {
                  take(named([...(target.files ?? [])]));
                  target.value = "";
                }}
              />
            </div>
          </>
        )}
      </section>
      <ErrorNotice error={upload.error} />
    </div>
  );
}
