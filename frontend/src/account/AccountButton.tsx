import { useMutation } from "@tanstack/react-query";
import { UserRound } from "lucide-react";
import { useState } from "react";
import { api, queryClient, type Schemas, unwrap, useSession } from "../api";
import { Button, Dialog, Disclosure, ErrorNotice } from "../ui";
import { Browsers } from "./Browsers";
import { Recovery } from "./Recovery";
import { Secret } from "./Secret";
import { ArrivalForm } from "./SecretForm";
import "./account.css";

/** Only on a lab server: on loopback there are no accounts. */
export function AccountButton() {
  const { data: session, refetch } = useSession();
  const [open, setOpen] = useState(false);
  if (!session?.signed_in || session.loopback) return null;
  return (
    <div className="account">
      <Button
        variant="quiet"
        icon={UserRound}
        onClick={() => {
          refetch();
          setOpen(true);
        }}
      >
        Account
      </Button>
      {open && (
        <Dialog title="Account" onClose={() => setOpen(false)}>
          <Browsers />
          <section className="stack tight">
            <h3>Recovery code</h3>
            <Recovery kept={session.keeps_recovery_code} />
            <Disclosure summary="Enter a code">
              <ArrivalForm signedIn />
            </Disclosure>
          </section>
          <ScriptToken exists={session.has_script_token} />
          <Storage session={session} />
        </Dialog>
      )}
    </div>
  );
}

function ScriptToken({ exists }: { exists: boolean }) {
  const changing = useMutation({
    mutationFn: async (wanted: boolean) =>
      unwrap(wanted ? api.POST("/api/session/token") : api.DELETE("/api/session/token")),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["session"] }),
  });
  return (
    <section className="stack tight">
      <h3>Token for scripts</h3>
      <p className="muted small">
        A script that sends <code>Authorization: Bearer TOKEN</code> can use your studies as you do.
      </p>
      {changing.data && (
        <Secret label="Token" value={changing.data.token}>
          Copy it now: it is not shown again.
        </Secret>
      )}
      <div className="row">
        <Button busy={changing.isPending} onClick={() => changing.mutate(true)}>
          {exists ? "Replace the token" : "Make a token"}
        </Button>
        {exists && (
          <Button variant="danger" onClick={() => changing.mutate(false)}>
            Revoke it
          </Button>
        )}
      </div>
      <ErrorNotice error={changing.error} />
    </section>
  );
}

function Storage({ session }: { session: Schemas["SessionInfo"] }) {
  const gigabytes = (bytes: number) => `${Number((bytes / 1e9).toFixed(2))} GB`;
  const { stored_bytes, storage_limit_bytes } = session;
  return (
    <section className="stack tight">
      <h3>Storage</h3>
      <progress aria-label="Storage used" value={stored_bytes} max={storage_limit_bytes} />
      <p className="muted small">
        Your studies take {gigabytes(stored_bytes)} of {gigabytes(storage_limit_bytes)}.
      </p>
    </section>
  );
}
