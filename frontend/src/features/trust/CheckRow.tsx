import { CircleAlert, CircleCheck, CircleDashed, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useViewState } from "../../state/address";
import { listKey } from "../../state/viewKey";
import { Disclosure } from "../../ui";
import { type Check, Evidence, galleryKey } from "./Evidence";
import { NextStep } from "./NextStep";

const VERDICTS = {
  good: { Icon: CircleCheck, name: "Passed" },
  neutral: { Icon: Info, name: "For information" },
  caution: { Icon: TriangleAlert, name: "Needs attention" },
  problem: { Icon: CircleAlert, name: "Failed" },
  unrun: { Icon: CircleDashed, name: "Not run" },
};

/** The checks whose evidence is open. */
export const OPENED = listKey("check");

type RowProps = { question: string; verdict: keyof typeof VERDICTS; children: ReactNode };

export function Row({ question, verdict, children }: RowProps) {
  const { Icon, name } = VERDICTS[verdict];
  return (
    <section className="trust-check" aria-label={question}>
      <Icon className={`trust-verdict ${verdict}`} role="img" aria-label={name} />
      <div className="stack">
        <h3>{question}</h3>
        {children}
      </div>
    </section>
  );
}

type Props = { check: Check; first?: boolean; children?: ReactNode };

/** The answer and the next step, with the evidence and any `children` folded under them. */
export function CheckRow({ check, first = false, children }: Props) {
  const [opened, setOpened] = useViewState(OPENED);
  const [figure, setFigure] = useViewState(galleryKey(check.key));
  const open = opened.includes(check.key) || figure !== "";
  function toggle(on: boolean) {
    setOpened(on ? [...opened, check.key] : opened.filter((key) => key !== check.key));
    setFigure("");
  }
  return (
    <Row question={check.question} verdict={check.verdict}>
      <p>{check.answer}</p>
      {check.next_step && <NextStep step={check.next_step} first={first} />}
      {(check.explanation || check.table) && (
        <Disclosure summary="Details" open={open} onToggle={toggle}>
          {open && <Evidence check={check} />}
          {children}
        </Disclosure>
      )}
    </Row>
  );
}
