import { LoaderCircle, type LucideIcon } from "lucide-react";
import { type ComponentProps, type CSSProperties, type ReactNode, useId } from "react";

type ButtonProps = ComponentProps<"button"> & {
  variant?: "primary" | "quiet" | "danger";
  size?: "small" | "large";
  icon?: LucideIcon;
  busy?: boolean;
};

export function Button({ variant, size, icon: Icon, busy, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      {...rest}
      className={["button", variant, size, rest.className].filter(Boolean).join(" ")}
      disabled={rest.disabled || busy}
    >
      {busy ? <LoaderCircle className="spinner" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

type FileButtonProps = {
  onFiles: (files: File[]) => void;
  icon?: LucideIcon;
  multiple?: boolean;
  children: ReactNode;
};

export function FileButton({ onFiles, icon: Icon, multiple, children }: FileButtonProps) {
  return (
    <label className="button">
      {Icon && <Icon />}
      {children}
      <input
        type="file"
        className="visually-hidden"
        multiple={multiple}
        onChange={({ target }) => {
          if (target.files?.length) onFiles([...target.files]);
          // So that the same file can be chosen again once it is mended.
          target.value = "";
        }}
      />
    </label>
  );
}

type FieldProps = { label: ReactNode; hint?: ReactNode; children: ReactNode };

/** Labels the one input, select or textarea inside it. */
export function Field({ label, hint, children }: FieldProps) {
  return (
    <div className="field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children */}
      <label className="field">
        <span className="field-label">{label}</span>
        {children}
      </label>
      {hint && <span className="muted small">{hint}</span>}
    </div>
  );
}

type CheckboxProps = {
  checked: boolean;
  onChange: (checked: boolean) => void;
  disabled?: boolean;
  children: ReactNode;
};

export function Checkbox({ onChange, children, ...rest }: CheckboxProps) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} onChange={(event) => onChange(event.target.checked)} />
      {children}
    </label>
  );
}

type SliderProps = {
  label: string;
  /** The statistical term, shown beside the plain label. */
  term?: string;
  value: number;
  /** The value as it is read out. */
  shown: string;
  min: number;
  max: number;
  step: number;
  onChange: (value: number) => void;
};

export function Slider({ label, term, shown, onChange, ...range }: SliderProps) {
  const id = useId();
  const filled = (range.value - range.min) / (range.max - range.min || 1);
  return (
    <div className="slider" style={{ "--filled": `${100 * filled}%` } as CSSProperties}>
      <label htmlFor={id} className="field-label">
        {label} {term && <span className="muted small">{term}</span>}
      </label>
      <span className="slider-value number">{shown}</span>
      <input
        id={id}
        type="range"
        aria-valuetext={shown}
        {...range}
        onChange={(event) => onChange(event.target.valueAsNumber)}
      />
    </div>
  );
}

type Choice<Value> = { value: Value; label: string; hint?: string };

type ChoiceProps<Value> = {
  label: string;
  value: Value;
  options: readonly Choice<Value>[];
  onChange: (value: Value) => void;
};

export function Segmented<Value extends string>(props: ChoiceProps<Value>) {
  const name = useId();
  return (
    <fieldset className="segmented" aria-label={props.label}>
      {props.options.map(({ value, label, hint }) => (
        <label key={value} title={hint}>
          <input
            type="radio"
            name={name}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
          />
          {label}
        </label>
      ))}
    </fieldset>
  );
}

/** The tab strip. Give the content `role="tabpanel"` and an `aria-label`. */
export function Tabs<Value extends string>(props: ChoiceProps<Value>) {
  const { options } = props;
  return (
    <div className="tabs" role="tablist" aria-label={props.label}>
      {options.map(({ value, label }, index) => (
        <button
          key={value}
          type="button"
          role="tab"
          aria-selected={value === props.value}
          tabIndex={value === props.value ? 0 : -1}
          onClick={() => props.onChange(value)}
          onKeyDown={({ key, currentTarget }) => {
            const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[key];
            if (wanted === undefined) return;
            const next = (wanted + options.length) % options.length;
            currentTarget.parentElement?.querySelectorAll("button")[next].focus();
            props.onChange(options[next].value);
          }}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
