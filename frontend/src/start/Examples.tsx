import { useMutation } from "@tanstack/react-query";
import { ArrowRight, LoaderCircle } from "lucide-react";
import { api, createFit, unwrap, useExamples } from "../api";
import { navigate } from "../state/address";
import { ErrorNotice, Loaded } from "../ui";

export function Examples() {
  const examples = useExamples();
  const open = useMutation({
    async mutationFn(name: string) {
      const study = await unwrap(api.POST("/api/examples/{name}", { params: { path: { name } } }));
      return createFit(study.id, study.suggested);
    },
    onSuccess: (fit) => navigate(`/fits/${fit.id}`),
  });
  return (
    <section className="stack">
      <h2>Or start with an example</h2>
      <ErrorNotice error={open.error} />
      <Loaded query={examples}>
        {(all) => (
          <div className="columns">
            {all.map(({ name, title, sentence, credit }) => (
              <button
                key={name}
                type="button"
                className="card example"
                disabled={open.isPending}
                onClick={() => open.mutate(name)}
              >
                <strong>
                  {title}
                  {open.isPending && open.variables === name ? (
                    <LoaderCircle className="spinner" />
                  ) : (
                    <ArrowRight />
                  )}
                </strong>
                <span>{sentence}</span>
                <span className="muted small">{credit}</span>
              </button>
            ))}
          </div>
        )}
      </Loaded>
    </section>
  );
}
