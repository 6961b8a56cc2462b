import { useQuery } from "@tanstack/react-query";
import { api, type Fit, unwrap, useView } from "../../api";
import { Chart } from "../../charts/Chart";
import { select, useResult } from "../../result";
import { Compare } from "../../setup/Compare";
import { Card, Empty } from "../../ui";
import { GroupNetworks } from "./GroupNetworks";

export default function GroupsTab() {
  const { network, fit } = useResult();
  const compared = network.kind === "difference";
  const answer = useView("groups").data;
  const linked = (answer?.heatmap.data[0].y as unknown[] | undefined)?.length;
  return (
    <>
      {fit && (
        <Card
          title={compared ? "Make another comparison" : "Which links changed?"}
          description={
            compared
              ? "The changes that this one found are under “What changed?”. This view sets the networks side by side."
              : "This view sets the networks side by side. To test whether a link changed, make a comparison."
          }
          actions={<CompareAgain fit={fit} />}
        />
      )}
      {answer && (
        <Card
          title={`Links by ${answer.factor}`}
          description={`Links that are probable in some ${answer.factor}${compared ? ", or that changed" : ""}; those that differ most come first. ${network.own_networks.length ? "Strengths are averaged over the populations: choose one above for its own. " : ""}Click one to open it.`}
        >
          {linked ? (
            <Chart
              figure={answer.heatmap}
              onPoint={({ customdata }) => select(customdata as string[])}
            />
          ) : (
            <Empty title={`No link is probable in any ${answer.factor}`} />
          )}
        </Card>
      )}
      <GroupNetworks description="All on the same layout." />
    </>
  );
}

function CompareAgain({ fit: { study_id, recipe } }: { fit: Fit }) {
  const request = { params: { path: { study_id } }, body: recipe as never };
  const { data } = useQuery({
    queryKey: ["inspection", study_id, recipe],
    queryFn: () => unwrap(api.POST("/api/studies/{study_id}/inspection", request)),
  });
  return <Compare studyId={study_id} recipe={recipe} factors={data?.factors ?? []} />;
}
