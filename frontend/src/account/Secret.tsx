import { useId } from "react";
import { CopyButton } from "../ui";

export function Secret({
  label,
  value,
  children,
}: {
  label: string;
  value: string;
  children?: string;
}) {
  const id = useId();
  return (
    <>
      <div className="row secret">
        <input id={id} type="text" aria-label={label} readOnly value={value} />
        <CopyButton from={id}>Copy</CopyButton>
      </div>
      {children && <p className="small">{children}</p>}
    </>
  );
}
