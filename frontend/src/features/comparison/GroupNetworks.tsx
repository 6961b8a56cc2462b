import { useMemo } from "react";
import { useView, type ViewAnswer } from "../../api";
import {
  FigureButton,
  GROUP_STRENGTH,
  GROUP_SURE,
  GraphCard,
  nearestIndex,
  usePlacement,
  useResult,
  wholePercent,
} from "../../result";
import { useViewState } from "../../state/address";
import {
  Card,
  count,
  decimal,
  Loaded,
  NEGATIVE,
  POSITIVE,
  percent,
  Slider,
  signColour,
} from "../../ui";
import "./comparison.css";

type Group = ViewAnswer<"groups">["groups"][number];

const LEGEND = [
  { label: "Positive", colour: POSITIVE },
  { label: "Negative", colour: NEGATIVE },
];

type Props = { only?: string[]; description?: string };

/** A network for each condition, all on the reader's layout. */
export function GroupNetworks({ only, description }: Props) {
  const [sure, setSure] = useViewState(GROUP_SURE);
  const [strength, setStrength] = useViewState(GROUP_STRENGTH);
  return (
    <Loaded query={useView("groups")} label="Drawing each network">
      {({ factor, deltas, groups }) => {
        const stop = nearestIndex(deltas, strength);
        return (
          <>
            <Card
              title={`The network by ${factor}`}
              description={description}
              actions={<FigureButton panels="conditions" />}
            >
              <div className="slider-row">
                <Slider
                  label="How sure of a link"
                  term="probability"
                  min={0.2}
                  max={0.99}
                  step={0.01}
                  value={sure}
                  shown={`above ${wholePercent(sure)}`}
                  onChange={setSure}
                />
                <Slider
                  label="Strength of a link"
                  term="partial correlation"
                  min={0}
                  max={deltas.length - 1}
                  step={1}
                  value={stop}
                  shown={`above ${decimal(deltas[stop])}`}
                  onChange={(moved) => setStrength(deltas[moved])}
                />
              </div>
              <p className="muted small">
                Wider is stronger, and paler less sure. A link that is drawn in one and not in
                another has not necessarily changed: a comparison’s difference network shows which
                did.
              </p>
            </Card>
            <div className="group-networks">
              {groups
                .filter(({ name }) => only?.includes(name) ?? true)
                .map((group) => (
                  <GroupNetwork key={group.name} {...{ group, stop, sure }} />
                ))}
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

function GroupNetwork({ group, stop, sure }: { group: Group; stop: number; sure: number }) {
  const unit = useResult().network.donors ? "donor" : "sample";
  const lines = useMemo(
    () =>
      group.links
        .filter(({ curve }) => curve[stop] > sure)
        .map(({ source, target, strength, curve }) => ({
          source,
          target,
          colour: signColour(strength),
          strength,
          sure: curve[stop],
          hint: `${percent(curve[stop])} sure, strength ${decimal(strength)}`,
        })),
    [group, stop, sure],
  );
  const basis = `${count(lines.length, "link")}, from ${count(group.replicates, unit)}`;
  return (
    <GraphCard
      label={`Network of ${group.name}`}
      {...usePlacement()}
      lines={lines}
      height={300}
      legend={LEGEND}
      caption={`${group.name}: ${group.replicates ? basis : "too few cells"}.`}
      toolbar={<h3>{group.name}</h3>}
    />
  );
}
