import { memo } from "react";
import { setView } from "../../state/address";
import { decimal, percent, signColour } from "../../ui";
import { select, usePopulations, useResult } from "../context";
import { threeDigits } from "../drawing";
import { type Pair, pairCode } from "../pairs";
import { whereItHolds } from "../populations";
import { COMPARISON } from "../viewKeys";

type Props = {
  pair: Pair;
  position: number;
  height: number;
  selected: boolean;
  /** The size at the ends of the interval's axis. */
  limit: number;
};

/** What some models have to set beside the probability. The panel explains it. */
function secondOpinion({ edge: { extras, rank }, probability, arrow, shown }: Pair): string {
  if (extras.change) return shown ? String(extras.change) : "";
  // These rows are ordered by their arrow's probability, which a mere line must not seem to claim.
  if (rank !== null && arrow) return `this way ${percent(probability ?? 0)}`;
  const { shrinkage_weight: weight, probability_reversed: reversed } = extras;
  if (typeof weight === "number") return `weight ${decimal(weight)}`;
  return typeof reversed === "number" ? `reversed ${percent(reversed)}` : "";
}

export const EdgeRow = memo(function EdgeRow({ pair, position, height, selected, limit }: Props) {
  const { markers, own_networks: own, reference } = useResult().network;
  const holds = usePopulations().holding.get(pairCode(pair.source, pair.target));
  const { sure, strength, edge } = pair;
  const names = [markers[pair.source], markers[pair.target]];
  const label = names.join(pair.arrow ? " → " : " – ");
  const { population, comparison, change, strength_a: before, strength_b: after } = edge.extras;
  const also = comparison ? [] : (holds?.names.filter((name) => name !== population) ?? []);
  const further = also.length > 0 && `also ${also.join(", ")}`;
  const place = [own.length > 0 && `in ${population}`, further, comparison]
    .filter(Boolean)
    .join(", ");
  const isNew =
    pair.shown &&
    !pair.known &&
    [pair.source, pair.target].every((end) => reference?.names[end].length);
  const interval =
    edge.tested && edge.lower !== null && edge.upper !== null
      ? `${decimal(edge.lower)} to ${decimal(edge.upper)}`
      : undefined;
  const across = (value: number) => `${50 + (46 * value) / limit}%`;
  return (
    <tr
      aria-rowindex={position}
      className={`${selected ? "selected" : ""} ${pair.shown ? "" : "muted"}`}
      style={{ height }}
      onClick={() => {
        if (comparison) setView(COMPARISON, String(comparison));
        select(names);
      }}
    >
      <th scope="row">
        <button type="button" title={label} aria-pressed={selected}>
          {pair.known ? <mark title={`${label}, in the reference`}>{label}</mark> : label}
        </button>
        {isNew && <span className="new" title="The reference names both, and does not join them" />}
        {edge.doubt && (
          <span className="aside where doubt" title={`In doubt: ${edge.doubt}`}>
            {change && place ? `${place}; ` : ""}doubt: {edge.doubt}
          </span>
        )}
        {change && place && !edge.doubt && (
          <span className="aside muted where" title={place}>
            {place}
          </span>
        )}
        {!change && pair.shown && !edge.doubt && own.length > 0 && holds && (
          <span className="aside muted where" title={holds.names.join(", ")}>
            {whereItHolds(holds, own.length)}
            {holds.opposed && "; signs differ"}
          </span>
        )}
      </th>
      <td className="number">
        {!edge.tested ? "not tested" : sure === null ? threeDigits(pair.score) : percent(sure)}
        <span className="aside muted">{secondOpinion(pair)}</span>
      </td>
      <td className="number interval" title={interval && `90% interval: ${interval}`}>
        {strength !== null && (
          <svg aria-hidden="true" color={signColour(strength)} opacity={pair.shown ? 1 : 0.5}>
            <line x1="0" x2="100%" y1="4" y2="4" className="axis" />
            <line x1="50%" x2="50%" y1="0" y2="8" className="zero" />
            <line x1={across(edge.lower ?? 0)} x2={across(edge.upper ?? strength)} y1="4" y2="4" />
            <circle cx={across(strength)} cy="4" r="2.5" />
          </svg>
        )}
        {edge.tested && strength !== null && decimal(strength)}
        <span className="aside muted">
          {change ? `${decimal(before as number)} → ${decimal(after as number)}` : interval}
        </span>
      </td>
    </tr>
  );
});
