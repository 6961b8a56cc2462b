import { Progress } from "../ui";
import type { Upload } from "./upload";

export function UploadProgress({ upload }: { upload: Upload }) {
  const { fraction, behind, cancel } = upload;
  const more = behind ? `; ${behind} more in line` : "";
  return fraction < 1 ? (
    <Progress
      label={`Uploading, ${Math.floor(100 * fraction)}%${more}`}
      fraction={fraction}
      onCancel={cancel}
    />
  ) : (
    <Progress label={`Reading the files${more}`} fraction={1} />
  );
}
