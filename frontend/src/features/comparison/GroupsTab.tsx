import { useView } from "../../api";
import { Chart } from "../../charts/Chart";
import { select, useResult } from "../../result";
import { Compare } from "../../setup/Compare";
import { useViewState } from "../../state/address";
import { choiceKey } from "../../state/viewKey";
import { Card, Empty, Segmented } from "../../ui";
import { GroupNetworks } from "./GroupNetworks";

const FACTOR = choiceKey("groups", ["condition", "population"]);

export default function GroupsTab() {
  const { network, fit } = useResult();
  const [asked, setAsked] = useViewState(FACTOR);
  const groups = { condition: network.conditions, population: network.populations };
  const both = groups.condition.length > 1 && groups.population.length > 1;
  const factor = both ? asked : groups.condition.length > 1 ? "condition" : "population";
  const compared = network.kind === "difference";
  const answer = useView("groups", { factor }).data;
  const linked = (answer?.heatmap.data[0].y as unknown[] | undefined)?.length;
  return (
    <>
      {fit && (
        <Card
          title={compared ? "Make another comparison" : "Which links changed?"}
          description={
            compared
              ? "The changes that this one found are on the Network tab. This tab sets the networks side by side."
              : "This tab sets the networks side by side. To test whether a link changed, make a comparison."
          }
          actions={<Compare studyId={fit.study_id} recipe={fit.recipe} groups={groups} />}
        />
      )}
      {both && (
        <div className="row">
          <Segmented
            label="Group by"
            value={factor}
            onChange={setAsked}
            options={[
              { value: "condition", label: "Conditions" },
              { value: "population", label: "Populations" },
            ]}
          />
        </div>
      )}
      {answer && (
        <Card
          title={`Links by ${factor}`}
          description={`Links that are probable in some ${factor}${compared ? ", or that changed" : ""}; those that differ most come first. Click one to open it.`}
        >
          {linked ? (
            <Chart
              figure={answer.heatmap}
              onPoint={({ customdata }) => select(customdata as string[])}
            />
          ) : (
            <Empty title={`No link is probable in any ${factor}`} />
          )}
        </Card>
      )}
      <GroupNetworks factor={factor} description="All on the same layout." />
    </>
  );
}
