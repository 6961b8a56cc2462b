/** Sending files to a study. `fetch` cannot report an upload's progress, so this uses XHR. */
import { useEffect, useRef, useState } from "react";
import { isOutage, type Schemas, unwrap } from "../api";

export type Study = Schemas["StudyInfo"];
export type NamedFile = { file: File; name: string };
export type Upload = ReturnType<typeof useUpload>;

const ATTEMPTS = 4;
const HIDDEN = /(^|\/)(\.|__MACOSX\/)/;

export function named(files: File[]): NamedFile[] {
  return files.map((file) => ({ file, name: file.webkitRelativePath || file.name }));
}

/** The dropped files, and those inside dropped folders. Call it before the drop event ends. */
export async function droppedFiles({ items, files }: DataTransfer): Promise<NamedFile[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return named([...files]);
  return (await Promise.all(entries.map(filesOf))).flat();
}

async function filesOf(entry: FileSystemEntry): Promise<NamedFile[]> {
  if (HIDDEN.test(entry.name)) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((...settle) =>
      (entry as FileSystemFileEntry).file(...settle),
    );
    return [{ file, name: entry.fullPath.slice(1) }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: NamedFile[] = [];
  // A reader gives a hundred entries at a time.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...settle) =>
      reader.readEntries(...settle),
    );
    if (!batch.length) return found;
    found.push(...(await Promise.all(batch.map(filesOf))).flat());
  }
}

function send(request: XMLHttpRequest, address: string, files: NamedFile[]): Promise<Study> {
  const body = new FormData();
  const wanted = files.filter(({ name }) => !HIDDEN.test(name));
  if (!wanted.length) throw new Error("There are no files in that. Choose FCS files or tables.");
  wanted.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  for (const { file, name } of wanted) body.append("files", file, name);
  return unwrap(
    new Promise((resolve, reject) => {
      request.responseType = "json";
      request.onload = () => {
        const { response: answer, status } = request;
        resolve({ data: answer, error: answer, response: new Response(null, { status }) });
      };
      request.onerror = () => reject(new TypeError("The connection broke."));
      request.open("POST", address);
      request.send(body);
    }),
  );
}

type Batch = { files: NamedFile[] | Promise<NamedFile[]>; kind?: string };
type Hooks = {
  /** Without one, the first files make a new study, and those dropped meanwhile join it. */
  studyId?: string;
  /** Resolves when the server answers. With it, an upload that an outage broke is sent again. */
  ready?: () => Promise<void>;
  onAdded?: (study: Schemas["Addition"]) => Promise<void>;
  onFinished?: (study: Study, errors: string[]) => void;
};

/** Uploads wait in line, so none is ignored. */
export function useUpload({ studyId, ready, onAdded, onFinished }: Hooks) {
  const [state, setState] = useState({ waiting: 0, fraction: 0, errors: [] as string[] });
  const line = useRef<Batch[]>([]).current;
  const request = useRef<XMLHttpRequest>(null);
  const show = (changes: Partial<typeof state>) =>
    setState((earlier) => ({ ...earlier, ...changes, waiting: line.length }));

  async function deliver(batch: Batch, id: string | undefined, attempts = ATTEMPTS) {
    const [files] = await Promise.all([batch.files, ready?.()]);
    if (line[0] !== batch) return;
    show({ fraction: 0 });
    request.current = new XMLHttpRequest();
    request.current.upload.onprogress = ({ loaded, total }) => show({ fraction: loaded / total });
    const address = `/api/studies${id ? `/${id}/files` : ""}${batch.kind ? `?kind=${batch.kind}` : ""}`;
    return send(request.current, address, files).catch((error): Promise<Study | undefined> => {
      if (ready && isOutage(error) && attempts > 1) return deliver(batch, id, attempts - 1);
      throw error;
    });
  }

  async function work() {
    const errors: string[] = [];
    let study: Study | undefined;
    while (line.length) {
      const [batch] = line;
      try {
        study = await deliver(batch, studyId ?? study?.id);
        if (study) await onAdded?.(study as Schemas["Addition"]);
      } catch (error) {
        errors.push((error as Error).message);
      }
      if (line[0] !== batch) return;
      line.shift();
      show({ errors: [...errors] });
    }
    if (study) onFinished?.(study, errors);
  }

  const running = state.waiting > 0;
  useEffect(() => {
    if (!running) return;
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [running]);

  return {
    add(files: Batch["files"], kind?: string) {
      const first = line.push({ files, kind }) === 1;
      show(first ? { errors: [], fraction: 0 } : {});
      if (first) work();
    },
    cancel() {
      line.length = 0;
      request.current?.abort();
      show({});
    },
    running,
    /** Drops behind the one that is being sent. */
    behind: state.waiting - 1,
    error: state.errors.length ? new Error(state.errors.join(" ")) : null,
    fraction: state.fraction,
  };
}

export function fileSize(bytes: number): string {
  const power = Math.min(3, Math.max(1, Math.floor(Math.log10(bytes) / 3)));
  const amount = Math.max(0.1, bytes / 1000 ** power);
  return `${amount.toFixed(amount < 10 ? 1 : 0)} ${["kB", "MB", "GB"][power - 1]}`;
}
