import type { ReactNode } from "react";
import { useSession } from "../api";
import { Card, Disclosure, Loaded } from "../ui";
import { RecoveryReminder } from "./Recovery";
import { ArrivalForm, LabKeyForm } from "./SecretForm";
import "./account.css";

/** Asks for the lab's key where it is needed. Someone known keeps their studies in sight. */
export function LabKeyGate({ children }: { children: ReactNode }) {
  return (
    <Loaded query={useSession()}>
      {({ can_create, signed_in, loopback, keeps_recovery_code }) => (
        <>
          {!can_create && <Prompt known={signed_in} />}
          {signed_in && !loopback && !keeps_recovery_code && <RecoveryReminder />}
          {signed_in && children}
        </>
      )}
    </Loaded>
  );
}

function Prompt({ known }: { known: boolean }) {
  return (
    <div className="lab-key stack">
      <h1>{known ? "The lab has a new key" : "Welcome to your lab’s Edgewise"}</h1>
      <p className="muted">
        {known
          ? "Your studies are all here. Enter the new key to upload, fit or share more."
          : "Find which proteins or genes depend directly on which. Only you will see your studies, until you share a link."}
      </p>
      <Card className="stack">
        <LabKeyForm />
        {!known && (
          <Disclosure summary="I have studies already" open={location.pathname !== "/"}>
            <ArrivalForm />
          </Disclosure>
        )}
      </Card>
    </div>
  );
}
