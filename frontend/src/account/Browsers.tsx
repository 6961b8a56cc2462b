import { useMutation, useQuery } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "../api";
import { Badge, Button, dateTime, ErrorNotice } from "../ui";
import { Secret } from "./Secret";

export function Browsers() {
  const browsers = useQuery({
    queryKey: ["browsers"],
    queryFn: () => unwrap(api.GET("/api/session/browsers")),
  });
  const adding = useMutation({ mutationFn: () => unwrap(api.POST("/api/session/transfers")) });
  const leaving = useMutation({
    async mutationFn({ id, current }: Schemas["Browser"]) {
      const params = { path: { browser_id: id } };
      await unwrap(api.DELETE("/api/session/browsers/{browser_id}", { params }));
      // A full load, so that nothing of this person's stays in memory.
      if (current) location.assign("/");
      else await browsers.refetch();
    },
  });
  return (
    <section className="stack tight">
      <h3>Browsers that open your studies</h3>
      <ul className="browsers" aria-label="Browsers">
        {browsers.data?.map((browser) => (
          <li key={browser.id}>
            <div>
              {browser.label} {browser.current && <Badge>This one</Badge>}
              <p className="muted small">
                Added {dateTime(browser.created_at)}
                {browser.seen_at && !browser.current && `, last seen ${dateTime(browser.seen_at)}`}
              </p>
            </div>
            <Button size="small" onClick={() => leaving.mutate(browser)}>
              Sign out
            </Button>
          </li>
        ))}
      </ul>
      <ErrorNotice error={leaving.error ?? adding.error ?? browsers.error} />
      {adding.data ? (
        <Secret label="Code" value={adding.data.code}>
          Open Edgewise in the other browser and enter this. It works once, within 15 minutes.
        </Secret>
      ) : (
        <div>
          <Button busy={adding.isPending} onClick={() => adding.mutate()}>
            Add a browser
          </Button>
        </div>
      )}
    </section>
  );
}
