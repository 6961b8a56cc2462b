import { useMutation, useQuery } from "@tanstack/react-query";
import { FileDown, Link2 } from "lucide-react";
import { useState } from "react";
import { api, unwrap, useSession } from "../../api";
import { viewQuery } from "../../state/address";
import { Button, CopyButton, Dialog, dateTime, ErrorNotice, Loaded, Notice } from "../../ui";
import { useCompanions, useResult } from "../context";
import { ReaderNames, useReaderNames } from "./ReaderNames";
import { useSave } from "./saving";

const LIFETIMES = [7, 30, 365];

/** A quick server answers before the second click of a double click, which may land on Revoke. */
function once(action: () => void) {
  return ({ detail }: { detail: number }) => detail < 2 && action();
}

export function ShareDialog({ onClose }: { onClose: () => void }) {
  const [companions] = useCompanions();
  const session = useSession();
  const [named, setNamed] = useState(false);
  return (
    <Dialog title="Share" width={640} onClose={onClose}>
      <p className="muted">
        Your reader opens this exact view and can explore it, but change nothing. They get results
        and binned densities, never your files or single cells.
        {companions.length > 0 &&
          ` The fits you are comparing go too: ${companions.map(({ title }) => title).join(", ")}.`}
      </p>
      <ReaderNames named={named} onNamed={setNamed} />
      <Loaded query={session}>
        {({ loopback }) =>
          loopback ? (
            <>
              <Notice level="warning">
                Edgewise is running on this computer only, so{" "}
                <strong>a link cannot reach a colleague</strong>. Send them the offline file.
              </Notice>
              <OfflineFile named={named} primary />
              <Links title="A link for this computer" named={named} />
            </>
          ) : (
            <>
              <Links title="A link for anyone who can reach this server" named={named} primary />
              <OfflineFile named={named} />
            </>
          )
        }
      </Loaded>
    </Dialog>
  );
}

type Way = { named: boolean; primary?: boolean };

function OfflineFile({ named, primary }: Way) {
  const names = useReaderNames().data;
  const title = (named ? names?.study : names?.neutral_study) ?? "Shared study";
  const save = useSave({ show_names: named }, undefined, title);
  return (
    <section className="stack tight">
      <div className="row">
        <div className="card-heading">
          <h3>One file to send</h3>
          <p className="muted small">Opens in a browser, with no network and nothing to install</p>
        </div>
        <Button
          variant={primary ? "primary" : undefined}
          icon={FileDown}
          busy={save.isPending}
          onClick={() => save.mutate("html")}
        >
          Save the offline file
        </Button>
      </div>
      <ErrorNotice error={save.error} />
    </section>
  );
}

function Links({ title, named, primary }: Way & { title: string }) {
  const [companions] = useCompanions();
  const [days, setDays] = useState("");
  const params = { path: { fit_id: useResult().fitId } };
  const links = useQuery({
    queryKey: ["links", params],
    queryFn: () => unwrap(api.GET("/api/fits/{fit_id}/links", { params })),
  });
  const create = useMutation({
    mutationFn() {
      const body = {
        view: viewQuery(),
        show_names: named,
        companions: companions.map(({ id }) => id),
        expires_in_days: Number(days) || null,
      };
      return unwrap(api.POST("/api/fits/{fit_id}/links", { params, body }));
    },
    onSuccess: () => links.refetch(),
  });
  const revoke = useMutation({
    mutationFn: (link_id: string) =>
      unwrap(api.DELETE("/api/links/{link_id}", { params: { path: { link_id } } })),
    onSettled: () => links.refetch(),
  });
  return (
    <section className="stack tight">
      <div className="row tight">
        <div className="card-heading">
          <h3>{title}</h3>
          <p className="muted small">Read-only. You can revoke it at any time</p>
        </div>
        <select aria-label="Expiry" value={days} onChange={({ target }) => setDays(target.value)}>
          <option value="">No expiry</option>
          {LIFETIMES.map((lifetime) => (
            <option key={lifetime} value={lifetime}>
              For {lifetime} days
            </option>
          ))}
        </select>
        <Button
          variant={primary ? "primary" : undefined}
          icon={Link2}
          busy={create.isPending}
          onClick={once(() => create.mutate())}
        >
          Create a link
        </Button>
      </div>
      <ErrorNotice error={create.error ?? revoke.error ?? links.error} />
      <ul className="listing links" aria-label="Links">
        {links.data?.map(({ id, url, created_at, expires_at, show_names }) => (
          <li key={id}>
            <div className="field">
              <input id={id} aria-label="Link" readOnly value={url} />
              <span className="muted small">
                Made {dateTime(created_at)}
                {expires_at && `, expires ${dateTime(expires_at)}`}
                {show_names && ", shows names"}
              </span>
            </div>
            <CopyButton from={id}>Copy</CopyButton>
            <Button variant="danger" onClick={once(() => revoke.mutate(id))}>
              Revoke
            </Button>
          </li>
        ))}
      </ul>
    </section>
  );
}
