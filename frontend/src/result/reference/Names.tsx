import { useId, useState } from "react";
import { count, Scroll, Segmented } from "../../ui";
import { useResult } from "../context";
import type { Network } from "../pairs";

export type Reference = NonNullable<Network["reference"]>;
export type Change = Partial<Pick<Reference, "aliases" | "genes" | "columns" | "through">>;
type Props = { reference: Reference; onChange?: (change: Change) => void };

const LISTED = 60;

/** Which of the reference's names mean which markers, from either side. */
export function Names(props: Props) {
  const { markers, expression } = useResult().network;
  const { unmatched, aliases } = props.reference;
  // A database leaves thousands of names over; a typed list, a few misspelt ones.
  const [side, setSide] = useState(() =>
    unmatched.length && unmatched.length <= markers.length ? "names" : "markers",
  );
  const others = unmatched.length > 0 || Object.keys(aliases).length > 0;
  return (
    <div className="stack tight">
      {others && (
        <Segmented
          label="Names to list"
          value={side}
          onChange={setSide}
          options={[
            { value: "markers", label: expression ? "Your genes" : "Your markers" },
            { value: "names", label: "Its other names" },
          ]}
        />
      )}
      {side === "markers" ? <ByMarker {...props} /> : <ByName {...props} />}
    </div>
  );
}

function ByMarker({ reference, onChange }: Props) {
  const { markers, expression } = useResult().network;
  // Kept here, so that a second edit does not wait for the first to be saved.
  const [genes, setGenes] = useState(reference.genes);
  const namesOf = new Map(markers.map((marker, at) => [marker, reference.names[at].join(", ")]));
  const matched = reference.names.filter((names) => names.length).length;

  function rename(marker: string, text: string) {
    if (text === namesOf.get(marker)) return;
    const changed = { ...genes, [marker]: text.split(/\s*[,;]\s*/).filter(Boolean) };
    setGenes(changed);
    onChange?.({ genes: changed });
  }

  function strangers(marker: string) {
    const found = namesOf.get(marker)?.toLowerCase().split(", ");
    const asked = Object.hasOwn(reference.genes, marker) ? reference.genes[marker] : [];
    return asked.filter((name) => !found?.includes(name.toLowerCase())).join(", ");
  }

  return (
    <>
      <p>
        It names {matched} of {count(markers.length, expression ? "gene" : "marker")}.
        {!expression && " Antibodies’ genes come from a model-labelled table: check them."}
      </p>
      <Listing label="markers" names={markers} headers={["Yours", "In the reference"]}>
        {(marker) =>
          onChange ? (
            <>
              <input
                key={namesOf.get(marker)}
                aria-label={`What the reference calls ${marker}`}
                placeholder="Nothing"
                title={namesOf.get(marker)}
                defaultValue={namesOf.get(marker)}
                onBlur={({ target }) => rename(marker, target.value.trim())}
                onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
              />
              {strangers(marker) && <div className="small">It has no {strangers(marker)}.</div>}
            </>
          ) : (
            namesOf.get(marker) || "Nothing"
          )
        }
      </Listing>
    </>
  );
}

function ByName({ reference: { unmatched, aliases }, onChange }: Props) {
  const { markers } = useResult().network;
  const suggestions = useId();
  // Kept here, so that rows stay put and a second edit does not wait for the first to be saved.
  const [meanings, setMeanings] = useState(() => new Map(Object.entries(aliases)));
  const [names] = useState(() => [...new Set([...unmatched, ...meanings.keys()])]);

  function mean(name: string, typed: string) {
    const text = typed.trim();
    const marker =
      markers.find((each) => each === text) ??
      markers.find((each) => each.toLowerCase() === text.toLowerCase());
    const changed = new Map(meanings);
    if (marker) changed.set(name, marker);
    else if (text || !changed.delete(name)) return;
    setMeanings(changed);
    onChange?.({ aliases: Object.fromEntries(changed) });
  }

  return (
    <>
      <p>
        {unmatched.length
          ? `${count(unmatched.length, "name matches", "names match")} nothing in this fit.`
          : "Every name in it is matched."}
        {unmatched.length > 0 && onChange && " Say what a name means to bring its links in."}
      </p>
      <Listing label="unmatched names" names={names} headers={["In the reference", "Means"]}>
        {(name) =>
          onChange ? (
            <input
              aria-label={`What ${name} means`}
              list={suggestions}
              placeholder="Nothing"
              defaultValue={meanings.get(name)}
              onChange={({ target }) => mean(name, target.value)}
              onBlur={({ target }) => {
                target.value = meanings.get(name) ?? "";
              }}
            />
          ) : (
            (meanings.get(name) ?? "Nothing")
          )
        }
      </Listing>
      <datalist id={suggestions}>
        {markers.map((marker) => (
          <option key={marker} value={marker} />
        ))}
      </datalist>
    </>
  );
}

type ListingProps = {
  label: string;
  names: string[];
  headers: [string, string];
  children: (name: string) => React.ReactNode;
};

function Listing({ label, names, headers, children }: ListingProps) {
  const [search, setSearch] = useState("");
  const found = names.filter((name) => name.toLowerCase().includes(search.toLowerCase()));
  if (!names.length) return null;
  return (
    <>
      {names.length > LISTED && (
        <input
          type="search"
          aria-label={`Search the ${label}`}
          placeholder={`Search; ${LISTED} are listed at a time`}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      )}
      <Scroll label={`The ${label}`} maxHeight={300}>
        <table className="table reference-names">
          <thead>
            <tr>
              <th>{headers[0]}</th>
              <th>{headers[1]}</th>
            </tr>
          </thead>
          <tbody>
            {found.slice(0, LISTED).map((name) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>{children(name)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
    </>
  );
}
