import { Upload } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { named } from "../start/upload";
import { FileButton, numberFault, readNumber } from "../ui";
import { type SideFileKind, useSetup } from "./useSetup";

type TextProps = Omit<ComponentProps<"input">, "value"> & {
  value: string;
  onCommit: (text: string) => void;
  /** What is wrong with a text, if anything. */
  fault?: (text: string) => string;
};

/** Reports its text on Enter or on leaving, since each change makes the server look again. */
export function TextInput({ value, onCommit, fault, ...rest }: TextProps) {
  const [draft, setDraft] = useState<string>();
  const commit = (input: HTMLInputElement) => {
    if (!input.reportValidity()) return;
    if (draft !== undefined && draft.trim() !== value) onCommit(draft.trim());
    setDraft(undefined);
  };
  return (
    <input
      {...rest}
      ref={(input) => input?.setCustomValidity(fault?.(input.value) ?? "")}
      value={draft ?? value}
      onChange={({ target }) => setDraft(target.value)}
      onBlur={({ target }) => (target.validity.valid ? commit(target) : setDraft(undefined))}
      onKeyDown={({ key, currentTarget }) => {
        if (key === "Enter") commit(currentTarget);
        if (key === "Escape") setDraft(undefined);
      }}
    />
  );
}

type NumberProps = Omit<TextProps, "value" | "onCommit"> & {
  min?: number;
  max?: number;
  value: number | null | undefined;
  onCommit: (value: number | null) => void;
};

export function NumberInput({ value, onCommit, min, max, step, ...rest }: NumberProps) {
  return (
    <TextInput
      fault={(text) => numberFault(text, { min, max, whole: step === 1 })}
      {...rest}
      value={String(value ?? "")}
      onCommit={(text) => onCommit(text ? readNumber(text) : null)}
    />
  );
}

export function ImportButton({ kind, children }: { kind: SideFileKind; children: ReactNode }) {
  const { addFiles } = useSetup();
  return (
    <FileButton icon={Upload} onFiles={(files) => addFiles(named(files), kind)}>
      {children}
    </FileButton>
  );
}

export const COFACTOR_RANGE = { min: 0.000001, max: 1e9 };
export const rounded = (value: number, digits = 3) => Number(value.toPrecision(digits));
