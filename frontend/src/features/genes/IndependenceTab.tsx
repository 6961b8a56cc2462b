import { X } from "lucide-react";
import { useView, type ViewAnswer } from "../../api";
import type { GraphLine, GraphNode } from "../../graph";
import { GraphCard, useResult } from "../../result";
import { useViewState } from "../../state/address";
import { listKey, textKey } from "../../state/viewKey";
import { Button, Card, decimal, Empty, INK, Loaded, MUTED, NEGATIVE } from "../../ui";
import { GeneSearch } from "./GeneSearch";

type Separation = ViewAnswer<"separation">;

const FIRST = textKey("first");
const SECOND = textKey("second");
const GIVEN = listKey("given");

export default function IndependenceTab() {
  const noun = useResult().network.expression ? "gene" : "marker";
  const [first, setFirst] = useViewState(FIRST);
  const [second, setSecond] = useViewState(SECOND);
  const [given, setGiven] = useViewState(GIVEN);
  const ready = first !== "" && second !== "";
  const query = useView("separation", { first, second, given }, { enabled: ready });
  const toggle = (name: string) =>
    setGiven(given.includes(name) ? given.filter((other) => other !== name) : [...given, name]);
  return (
    <>
      <Card
        title={`Are two ${noun}s independent, given others?`}
        description="Read from the edges that this fit selected"
      >
        <div className="columns independence">
          <Choice
            label={`First ${noun}`}
            names={[first]}
            onAdd={setFirst}
            onRemove={() => setFirst("")}
          />
          <Choice
            label={`Second ${noun}`}
            names={[second]}
            onAdd={setSecond}
            onRemove={() => setSecond("")}
          />
          <Choice label="Given" names={given} onAdd={toggle} onRemove={toggle} />
        </div>
      </Card>
      {ready ? (
        <Loaded query={query}>
          {(answer) => <Verdict {...{ answer, first, second, given }} onToggle={toggle} />}
        </Loaded>
      ) : (
        <Empty title={`Choose two ${noun}s`}>Edgewise draws the path that connects them.</Empty>
      )}
    </>
  );
}

type Change = (name: string) => void;

function Choice(props: { label: string; names: string[]; onAdd: Change; onRemove: Change }) {
  return (
    <div className="stack tight">
      <span className="field-label">{props.label}</span>
      <GeneSearch label={props.label} placeholder="Type a name" onPick={props.onAdd} />
      <div className="row tight">
        {props.names.filter(Boolean).map((name) => (
          <Button
            key={name}
            size="small"
            icon={X}
            aria-label={`Remove ${name}`}
            onClick={() => props.onRemove(name)}
          >
            {name}
          </Button>
        ))}
      </div>
    </div>
  );
}

function reason({ independent, directed, path }: Separation): string {
  if (independent === null)
    return "Its regulators or forbidden arrows ruled out links that could join them, so it cannot say.";
  if (!path.length) return "No path joins them.";
  if (!independent)
    return path.length === 2 ? "They are linked directly." : "This path between them is open.";
  const rule = directed ? "d-separation" : "graph separation";
  return `Every path between them is blocked (${rule}). The shortest is drawn.`;
}

type VerdictProps = {
  answer: Separation;
  first: string;
  second: string;
  given: string[];
  onToggle: Change;
};

function Verdict({ answer, first, second, given, onToggle }: VerdictProps) {
  const { path, independent, partial_correlation: inData } = answer;
  const blocked = independent !== false;
  // Over the top of a circle from left to right, and further round it for a long path.
  const span = Math.PI * Math.min(1.7, 0.8 + 0.1 * path.length);
  const nodes = path.map((stop, at): GraphNode => {
    const angle = span * (at / (path.length - 1) - 0.5);
    return {
      name: stop.gene,
      at: [Math.sin(angle), -Math.cos(angle)],
      shape: stop.given ? "square" : "circle",
      marked: stop.given || stop.blocks,
      colour: stop.blocks ? NEGATIVE : INK,
    };
  });
  const lines = path.slice(1).map((_, at): GraphLine => {
    const { onwards } = path[at];
    const [source, target] = onwards === false ? [at + 1, at] : [at, at + 1];
    const colour = blocked ? MUTED : INK;
    return {
      source,
      target,
      colour,
      strength: 0.15,
      sure: 0.8,
      arrow: onwards !== null,
      dashed: blocked,
    };
  });
  const condition = given.length ? `, given ${given.join(", ")}` : "";
  return (
    <>
      <Card>
        <h2 role="status">
          {independent === null
            ? `This fit never tested ${first} against ${second}`
            : `In this network, ${first} and ${second} are ${independent ? "" : "not "}independent`}
          {condition}
        </h2>
        <p className="muted">
          {reason(answer)}{" "}
          {inData !== null &&
            `In the data, their ${given.length ? "partial " : ""}correlation is ${decimal(inData)}. `}
          {independent && "A sparse network leaves weak links out, so this is no proof."}
        </p>
      </Card>
      {path.length > 0 && (
        <GraphCard
          label="Connecting path"
          ring
          toolbar={<span className="muted small">Click a stop on the path to make it given</span>}
          {...{ nodes, lines }}
          height={path.length > 6 ? 440 : 320}
          legend={[
            { label: "Given", colour: INK, shape: "square" },
            { label: "Blocks the path", colour: NEGATIVE, shape: "circle" },
          ]}
          caption={
            path.some(({ collider }) => collider)
              ? "Where two arrowheads meet, a path is open only if that stop, or one downstream of it, is given."
              : undefined
          }
          selection={[]}
          onSelect={([name, other]) =>
            name && !other && name !== first && name !== second && onToggle(name)
          }
        />
      )}
    </>
  );
}
