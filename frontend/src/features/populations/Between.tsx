import { useView } from "../../api";
import { Chart } from "../../charts/Chart";
import { type EdgeProps, linksBetween, pairCode, useResult, useShown } from "../../result";
import { decimal, Loaded } from "../../ui";

export default function Between({ source, target }: EdgeProps) {
  const { network } = useResult();
  const { markers } = network;
  const code = pairCode(markers.indexOf(source), markers.indexOf(target));
  const link = linksBetween(network, useShown()).find(
    (pair) => pairCode(pair.source, pair.target) === code,
  );
  return link && <Groups {...link} source={markers[link.source]} target={markers[link.target]} />;
}

function Groups({ source, target, strength }: EdgeProps & { strength: number }) {
  return (
    <div className="stack tight">
      <h3>Linked only between populations</h3>
      <p>
        With the cells mixed, these two would seem linked, with a strength of {decimal(strength)}.
        That comes from the populations’ different levels, and not from the cells within one. Each
        dot is a population’s mean, and its bars are one standard deviation.
      </p>
      <Loaded query={useView("edge", { source, target })}>
        {({ groups }) => groups && <Chart figure={groups} />}
      </Loaded>
    </div>
  );
}
