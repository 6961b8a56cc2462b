import { useMutation, useQuery } from "@tanstack/react-query";
import { api, queryClient, unwrap, useFit } from "../../api";
import { Checkbox, ErrorNotice, Loaded, Scroll, sentenceCase } from "../../ui";
import { useCompanions, useResult } from "../context";

const MOST_AS_THEY_ARE = 200;

export function useReaderNames() {
  const [companions] = useCompanions();
  const params = {
    path: { fit_id: useResult().fitId },
    query: { companions: companions.map(({ id }) => id) },
  };
  return useQuery({
    queryKey: ["names", params],
    queryFn: () => unwrap(api.GET("/api/fits/{fit_id}/names", { params })),
    gcTime: 0,
  });
}

export function ReaderNames({ named, onNamed }: { named: boolean; onNamed(on: boolean): void }) {
  const names = useReaderNames();
  const params = { path: { study_id: useFit(useResult().fitId).data?.study_id ?? "" } };
  const saving = useMutation({
    mutationFn: (send: () => Promise<unknown>) => send(),
    onSuccess: () =>
      Promise.all([names.refetch(), queryClient.invalidateQueries({ queryKey: ["fit"] })]),
  });
  return (
    <section className="stack tight">
      <div className="row">
        <div className="card-heading">
          <h3>Names that your reader sees{names.data && ` (${names.data.names.length + 1})`}</h3>
          <p className="muted small">Type over any to change it, in existing links too</p>
        </div>
        <Checkbox checked={named} onChange={onNamed}>
          Show names
        </Checkbox>
      </div>
      <Loaded query={names}>
        {({ study, neutral_study, names: rows, as_they_are }) => (
          <Scroll label="Names" maxHeight={250}>
            <table className="table reader-names">
              <thead>
                <tr>
                  <th>Kind</th>
                  <th>You see</th>
                  <th>They see</th>
                </tr>
              </thead>
              <tbody>
                <Row
                  kind="study"
                  name={study}
                  seen={named ? study : neutral_study}
                  onRename={(name) =>
                    name &&
                    saving.mutate(() =>
                      unwrap(api.PATCH("/api/studies/{study_id}", { params, body: { name } })),
                    )
                  }
                />
                {rows.map(({ kind, name, neutral, chosen }) => (
                  <Row
                    key={`${kind} ${name}`}
                    kind={kind}
                    name={name}
                    seen={chosen ?? (named ? name : neutral)}
                    onRename={(typed) => {
                      const body = { kind, name, chosen: typed || null };
                      saving.mutate(() =>
                        unwrap(api.PUT("/api/studies/{study_id}/names", { params, body })),
                      );
                    }}
                  />
                ))}
                {Object.entries(as_they_are).map(([kind, own]) => (
                  <tr key={kind}>
                    <td className="muted">{kind}</td>
                    <td colSpan={2}>
                      {own.slice(0, MOST_AS_THEY_ARE).join(", ")}
                      {own.length > MOST_AS_THEY_ARE &&
                        ` and ${own.length - MOST_AS_THEY_ARE} more`}
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </Scroll>
        )}
      </Loaded>
      <ErrorNotice error={saving.error} />
    </section>
  );
}

type RowProps = { kind: string; name: string; seen: string; onRename(typed: string): void };

function Row({ kind, name, seen, onRename }: RowProps) {
  return (
    <tr>
      <td className="muted">{sentenceCase(kind)}</td>
      <td>{name}</td>
      <td>
        <input
          key={seen}
          type="text"
          aria-label={`Readers’ name for the ${kind} ${name}`}
          defaultValue={seen}
          maxLength={200}
          onBlur={({ target }) => target.value !== seen && onRename(target.value.trim())}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
        />
      </td>
    </tr>
  );
}
