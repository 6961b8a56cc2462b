import type { Schemas } from "../api";
import { Button, Card, count, Disclosure, Notice } from "../ui";
import { useSetup } from "./useSetup";

const NOTES_IN_SIGHT = 4;

export function Checks() {
  const { checks } = useSetup().inspection;
  const pressing = checks.filter(({ level }) => level !== "info").length;
  const inSight =
    checks.length > NOTES_IN_SIGHT + 1 ? Math.max(pressing, NOTES_IN_SIGHT) : undefined;
  const rest = inSight ? checks.slice(inSight) : [];
  if (!checks.length) return null;
  return (
    <Card title="What Edgewise noticed">
      <div className="stack tight">
        {checks.slice(0, inSight).map((check) => (
          <Check key={check.text} check={check} />
        ))}
      </div>
      {rest.length > 0 && (
        <Disclosure summary={count(rest.length, "more note")}>
          <div className="stack tight">
            {rest.map((check) => (
              <Check key={check.text} check={check} />
            ))}
          </div>
        </Disclosure>
      )}
    </Card>
  );
}

function Check({ check }: { check: Schemas["Check"] }) {
  const { change, query } = useSetup();
  return (
    <Notice level={check.level}>
      <div className="check" data-check={check.kind}>
        <p>
          {check.text} {check.applied && <strong>{check.applied}</strong>}
        </p>
        <div className="row tight">
          {check.remedies.map(({ label, recipe }) => (
            // A remedy is a whole recipe, so one from before the last edit would undo that edit.
            <Button
              key={label}
              size="small"
              disabled={query.isPlaceholderData}
              onClick={() => change(recipe)}
            >
              {label}
            </Button>
          ))}
        </div>
      </div>
    </Notice>
  );
}
