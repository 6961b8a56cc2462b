import { type ReactNode, useRef, useSyncExternalStore } from "react";
import { PictureButtons } from "../charts/PictureButtons";
import { pictureOf } from "../charts/pictures";
import { Graph, type GraphProps } from "../graph";
import { select, useResult, useSelection } from "./context";
import { useMainFigure } from "./mainFigure";

function onResize(listener: () => void) {
  addEventListener("resize", listener);
  return () => removeEventListener("resize", listener);
}

/** Fills the window under the header and sliders, or overflows it where markers need the room. */
export function useMainHeight(): number {
  const { markers, own_networks: own } = useResult().whole;
  const needed = Math.max(440, 11.5 * markers.length);
  const above = own.length ? 450 : 390;
  return useSyncExternalStore(onResize, () => Math.min(820, Math.max(needed, innerHeight - above)));
}

type Props = GraphProps & {
  toolbar?: ReactNode;
  /** Lets a toolbar of short controls sit beside the graph, not above it. */
  cornered?: boolean;
  /** It is the picture that Export > Figure saves. */
  main?: boolean;
};

/** A Graph on the page's selection, under a toolbar that ends in its download buttons. */
export function GraphCard({ toolbar, cornered, main, ...graph }: Props) {
  const drawing = useRef<SVGSVGElement>(null);
  const picture = () => pictureOf(drawing.current as SVGSVGElement);
  useMainFigure(main ? picture : undefined);
  return (
    <div className={`card graph-card ${cornered ? "cornered" : ""}`}>
      <div className="graph-toolbar">
        <div className="row">{toolbar}</div>
        <PictureButtons title={graph.label} picture={picture} />
      </div>
      <Graph ref={drawing} selection={useSelection()} onSelect={select} {...graph} />
    </div>
  );
}
