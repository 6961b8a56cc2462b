import { useQuery } from "@tanstack/react-query";
import { CircleAlert, LoaderCircle } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, unwrap } from "../api";
import { Link } from "../shell/Link";
import { Button, count, dateTime, ErrorNotice } from "../ui";
import { StudyActions } from "./StudyActions";
import { fileSize } from "./upload";

type Study = Schemas["StudySummary"];

/** So that the drop zone stays in sight. */
const AT_FIRST = 5;
const isBusy = ({ last_fit }: Study) => ["queued", "running"].includes(last_fit?.status ?? "");

export function Studies() {
  const [whole, setWhole] = useState(false);
  const { data: all, error } = useQuery({
    queryKey: ["studies"],
    queryFn: () => unwrap(api.GET("/api/studies")),
    refetchInterval: ({ state }) => (state.data?.some(isBusy) ? 2000 : false),
  });
  if (!all?.length) return <ErrorNotice error={error} />;
  return (
    <section className="stack">
      <div className="row">
        <h2 className="card-heading">Your studies</h2>
        {!whole && all.length > AT_FIRST && (
          <Button variant="quiet" size="small" onClick={() => setWhole(true)}>
            Show all {all.length}
          </Button>
        )}
      </div>
      <ul className="card studies">
        {all.slice(0, whole ? undefined : AT_FIRST).map((study) => (
          <li key={study.id}>
            <div>
              <Link to={`/studies/${study.id}`}>{study.name}</Link>
              <p className="muted small">
                {count(study.file_count, "file")}, {fileSize(study.size)} ·{" "}
                {count(study.fit_count, "network")} · {dateTime(study.created_at)}
              </p>
            </div>
            <Fits study={study} />
            <StudyActions study={study} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Fits({ study }: { study: Study }) {
  const { last_fit, latest_fit_id } = study;
  if (!last_fit) return null;
  if (isBusy(study)) {
    return (
      <Link className="button small" to={`/fits/${last_fit.id}`}>
        <LoaderCircle className="spinner" />
        {last_fit.status === "queued" ? "Waiting to start" : "Running"}
      </Link>
    );
  }
  return (
    <>
      {last_fit.status === "failed" && (
        <Link className="button small danger" to={`/fits/${last_fit.id}`}>
          <CircleAlert />
          The last fit failed
        </Link>
      )}
      {latest_fit_id && (
        <Link className="button small" to={`/fits/${latest_fit_id}`}>
          Latest network
        </Link>
      )}
    </>
  );
}
