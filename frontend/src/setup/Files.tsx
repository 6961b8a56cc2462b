import { useMutation } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { api, unwrap } from "../api";
import { fileSize, named } from "../start/upload";
import { Badge, Button, Card, count, ErrorNotice, FileButton, Scroll } from "../ui";
import { LayoutChoice } from "./Expression";
import { ImportButton } from "./inputs";
import { type SideFileKind, useSetup } from "./useSetup";

const KINDS: Record<SideFileKind, string> = {
  samples: "Sample sheet",
  panel: "Panel",
  spillover: "Spillover matrix",
  gates: "Gates",
  names: "Gene names",
  regulators: "Regulators",
  reference: "Known network",
};

export function Files() {
  const { study, inspection, addFiles, keep } = useSetup();
  const remove = useMutation({
    mutationFn: (file_id: string) =>
      unwrap(
        api.DELETE("/api/studies/{study_id}/files/{file_id}", {
          params: { path: { study_id: study.id, file_id } },
        }),
      ),
    onSuccess: keep,
  });
  const cells = inspection.layout === "cells";
  const fromCytometer = study.files.some(({ name }) => /\.(fcs|lmd)$/i.test(name));
  const top = study.files[0].name.match(/^[^/]*\//)?.[0] ?? "";
  const folder = study.files.every(({ name }) => name.startsWith(top)) ? top : "";
  const reference = study.reference ? ` Known network: ${study.reference}.` : "";
  return (
    <Card
      title="Files"
      description={`${count(study.file_count, "file")}, ${fileSize(study.size)}. Drop more anywhere on this page.${reference}`}
      actions={
        <>
          {cells && <ImportButton kind="reference">Import a known network</ImportButton>}
          <FileButton icon={Plus} multiple onFiles={(files) => addFiles(named(files))}>
            Add files
          </FileButton>
        </>
      }
    >
      <ErrorNotice error={remove.error} />
      <Scroll label="Files" maxHeight={260}>
        <table className="table editable files">
          <tbody>
            {study.files.map(({ id, name, size, kind: attachedAs }) => {
              const isThis = (file: string | undefined) => `/${name}`.endsWith(`/${file}`);
              const kind =
                attachedAs ??
                (Object.keys(KINDS) as SideFileKind[]).find((one) =>
                  isThis(inspection.side_files[one]),
                );
              const problem = kind ? undefined : study.problems.find(({ file }) => isThis(file));
              return (
                <tr key={id}>
                  <th scope="row">
                    {name.slice(folder.length)} {kind && <Badge>{KINDS[kind]}</Badge>}{" "}
                    {problem && <Badge tone="warning">Not used</Badge>}
                    {problem && <span className="muted small reason">{problem.message}</span>}
                  </th>
                  <td className="number muted">{fileSize(size)}</td>
                  <td className="tick">
                    <Button
                      variant="quiet"
                      size="small"
                      icon={X}
                      title="Remove"
                      aria-label={`Remove ${name}`}
                      disabled={remove.isPending || study.files.length === 1}
                      onClick={() => remove.mutate(id)}
                    />
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </Scroll>
      {cells && !fromCytometer && <LayoutChoice />}
    </Card>
  );
}
