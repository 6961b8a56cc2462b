import { useId, useState } from "react";
import { useResult } from "../../result";
import "./genes.css";

const SUGGESTIONS = 12;

type Props = { label: string; placeholder?: string; onPick: (gene: string) => void };

/** Picks the gene of exactly that name on Enter, or a suggestion when it is chosen. */
export function GeneSearch({ label, placeholder = label, onPick }: Props) {
  const { markers } = useResult().network;
  const [text, setText] = useState("");
  const [refused, setRefused] = useState<string>();
  const list = useId();
  const wanted = text.trim().toLowerCase();
  const place = (name: string) => name.toLowerCase().indexOf(wanted);
  const matches = wanted
    ? markers
        .filter((name) => place(name) >= 0)
        .sort((a, b) => place(a) - place(b) || a.length - b.length)
    : [];

  function pick(gene: string) {
    setText("");
    onPick(gene);
  }

  return (
    <form
      className="row tight gene-search"
      onSubmit={(event) => {
        event.preventDefault();
        const named = matches.filter((name) => name.length === wanted.length);
        const gene = named.length === 1 ? named[0] : named.find((name) => name === text.trim());
        if (gene) pick(gene);
        else setRefused(text);
      }}
    >
      <input
        type="search"
        list={list}
        aria-label={label}
        placeholder={placeholder}
        autoComplete="off"
        spellCheck={false}
        value={text}
        onChange={({ target: { value }, nativeEvent }) => {
          const { inputType = "insertReplacementText" } = nativeEvent as InputEvent;
          if (inputType === "insertReplacementText" && markers.includes(value)) pick(value);
          else setText(value);
        }}
      />
      <datalist id={list}>
        {matches.slice(0, SUGGESTIONS).map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <span role="status" className="muted small">
        {wanted && !matches.length && "No such name"}
        {matches.length > 0 &&
          refused === text &&
          `No such name. Similar: ${matches.slice(0, 3).join(", ")}`}
      </span>
    </form>
  );
}
