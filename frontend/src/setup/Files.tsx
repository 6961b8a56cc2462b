import { Plus, Undo2, X } from "lucide-react";
import { useState } from "react";
import { fileSize, named, type Study } from "../start/upload";
import { Badge, Button, Card, count, FileButton, Scroll } from "../ui";
import { LayoutChoice } from "./Expression";
import { ImportButton } from "./inputs";
import { type SideFileKind, useSetup } from "./useSetup";

type StudyFile = Study["files"][number];

const KINDS: Record<SideFileKind, string> = {
  samples: "Sample sheet",
  panel: "Panel",
  spillover: "Spillover matrix",
  gates: "Gates",
  names: "Gene names",
  regulators: "Regulators",
  reference: "Known network",
};

const endsIn = (whole: string, short: string | undefined) => `/${whole}`.endsWith(`/${short}`);
const inOrder = new Intl.Collator("en", { numeric: true }).compare;

export function Files() {
  const { study, recipe, inspection, addFiles, edit } = useSetup();
  const { files } = study;
  // A removed file keeps its row, from which it can be put back.
  const [removed, setRemoved] = useState<{ file: StudyFile; place: number }[]>([]);
  const rows = [...files];
  for (const { file, place } of removed.toSorted((a, b) => a.place - b.place)) {
    if (!rows.some(({ id, name }) => id === file.id || name === file.name)) {
      rows.splice(place, 0, file);
    }
  }
  const takeOut = (name: string, left: StudyFile[]) =>
    edit({
      files: left,
      recipe: { ...recipe, skip: recipe.skip.filter((skipped) => !endsIn(name, skipped)) },
    });
  const toggle = (file: StudyFile) => {
    if (!files.includes(file)) {
      return edit({ files: rows.filter((row) => row === file || files.includes(row)) });
    }
    const others = removed.filter((other) => other.file.id !== file.id);
    setRemoved([...others, { file, place: rows.indexOf(file) }]);
    takeOut(file.name, files.toSpliced(files.indexOf(file), 1));
  };
  const toggleMember = (archive: StudyFile, name: string) => {
    const lacking = (without: string[]) =>
      files.map((file) => (file === archive ? { ...file, without } : file));
    const others = archive.without.filter((other) => other !== name);
    if (others.length < archive.without.length) edit({ files: lacking(others) });
    else takeOut(name, lacking([...others, name]));
  };
  const membersOf = (archive: StudyFile) =>
    [...new Set([...archive.members, ...archive.without])]
      .filter((name) => !files.some((file) => file.name === name))
      .sort(inOrder);

  const cells = inspection.layout === "cells";
  const fromCytometer = files.some(({ name }) => /\.(fcs|lmd)$/i.test(name));
  const top = rows[0].name.match(/^[^/]*\//)?.[0] ?? "";
  const folder = rows.every(({ name }) => name.startsWith(top)) ? top : "";
  const size = fileSize(files.reduce((total, file) => total + file.size, 0));
  const reference = study.reference ? ` Known network: ${study.reference}.` : "";
  return (
    <Card
      title="Files"
      description={`${count(files.length, "file")}, ${size}. Drop more anywhere on this page; a new copy replaces the file of its name.${reference}`}
      actions={
        <>
          {cells && <ImportButton kind="reference">Import a known network</ImportButton>}
          <FileButton icon={Plus} multiple onFiles={(chosen) => addFiles(named(chosen))}>
            Add files
          </FileButton>
        </>
      }
    >
      <Scroll label="Files" maxHeight={260}>
        <table className="table editable files">
          {rows.map((file) => {
            const kept = files.includes(file);
            return (
              <tbody key={file.id}>
                <Row
                  name={file.name}
                  label={file.name.slice(folder.length)}
                  file={file}
                  kept={kept}
                  onToggle={kept && files.length === 1 ? undefined : () => toggle(file)}
                />
                {membersOf(file).map((name) => (
                  <Row
                    key={name}
                    name={name}
                    label={name.slice(file.name.length + 1)}
                    kept={kept && !file.without.includes(name)}
                    onToggle={kept ? () => toggleMember(file, name) : undefined}
                  />
                ))}
              </tbody>
            );
          })}
        </table>
      </Scroll>
      {cells && !fromCytometer && <LayoutChoice />}
    </Card>
  );
}

type RowProps = {
  name: string;
  label: string;
  /** None for a member of an archive. */
  file?: StudyFile;
  kept: boolean;
  onToggle?: () => void;
};

function Row({ name, label, file, kept, onToggle }: RowProps) {
  const { study, inspection } = useSetup();
  const serves = (one: SideFileKind) => endsIn(name, inspection.side_files[one]);
  const kind = file?.kind ?? (Object.keys(KINDS) as SideFileKind[]).find(serves);
  const problem = kind ? undefined : study.problems.find((one) => endsIn(name, one.file));
  const used = kind && kept && (kind !== "reference" || study.reference);
  const action = kept ? "Remove" : "Put back";
  return (
    <tr className={`${kept ? "" : "muted"} ${file ? "" : "member"}`}>
      <th scope="row">
        {kept ? label : <s>{label}</s>} {used && <Badge>{KINDS[kind]}</Badge>}{" "}
        {problem && <Badge tone="warning">Not used</Badge>}
        {problem && <span className="muted small reason">{problem.message}</span>}
      </th>
      <td className="number muted">{kept ? file && fileSize(file.size) : "Removed"}</td>
      <td className="tick">
        <Button
          variant="quiet"
          size="small"
          icon={kept ? X : Undo2}
          title={action}
          aria-label={`${action} ${name}`}
          disabled={!onToggle}
          onClick={onToggle}
        />
      </td>
    </tr>
  );
}
