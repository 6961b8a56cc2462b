import { Download, Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type PointerEvent, useEffect, useRef, useState } from "react";
import { savePicture } from "../../charts/pictures";
import { clamp } from "../../graph/geometry";
import { select, useMainFigure, useMainHeight } from "../../result";
import { useViewState } from "../../state/address";
import type { ViewKey } from "../../state/viewKey";
import { Button, count, useWidth } from "../../ui";
import { figureOf } from "./figure";
import { neighboursOf } from "./links";
import {
  type Camera,
  type Frame,
  marksOf,
  pixelsPerUnit,
  placesIn,
  type Scene,
  WHOLE,
} from "./marks";
import { paint } from "./painting";

const MOST_ZOOM = 32;
const REACH_PIXELS = 9;
const LEGEND_HEIGHT = 40;
const PANS: Record<string, number[]> = {
  ArrowLeft: [-60, 0],
  ArrowRight: [60, 0],
  ArrowUp: [0, -60],
  ArrowDown: [0, 60],
};

export const CAMERA: ViewKey<Camera> = {
  name: "camera",
  read([text = ""]) {
    const [zoom, x, y] = text.split("_").map(Number);
    const usable = zoom >= 1 && zoom <= MOST_ZOOM && Math.abs(x) <= 1 && Math.abs(y) <= 1;
    return usable ? { zoom, x, y } : WHOLE;
  },
  write: ({ zoom, x, y }) => (zoom === 1 ? [] : [`${zoom}_${x.toFixed(3)}_${y.toFixed(3)}`]),
};

type Props = {
  scene: Scene;
  caption: string;
  /** False while the scene waits for its colours, or lags behind the slider. */
  complete: boolean;
};

export function NetworkCanvas({ scene, caption, complete }: Props) {
  const [holder, width] = useWidth();
  const height = useMainHeight() - LEGEND_HEIGHT;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [saved, setSaved] = useViewState(CAMERA);
  const [dragged, setDragged] = useState<Camera>();
  const [hover, setHover] = useState<{ gene: number; x: number; y: number }>();
  const press = useRef<{ x: number; y: number }>(null);
  const camera = dragged ?? saved;
  const frame = { width, height, camera };
  const { genes, positions } = scene.overview;

  useEffect(() => {
    if (canvas.current && width) draw(canvas.current, scene, { width, height, camera });
  }, [scene, width, height, camera]);

  // Unzoomed, the network is a disc, and the canvas's empty sides are no part of the figure.
  const cropped = { ...frame, width: camera.zoom > 1 ? width : Math.min(width, height + 120) };
  const picture = () => figureOf({ scene, frame: cropped, caption });
  useMainFigure(complete && width ? picture : undefined);

  const panned = (across: number, down: number): Camera => ({
    zoom: saved.zoom,
    x: clamp(saved.x + across / pixelsPerUnit(frame)),
    y: clamp(saved.y + down / pixelsPerUnit(frame)),
  });

  function zoomBy(factor: number) {
    const [x, y] = positions[scene.chosen[0]] ?? [saved.x, saved.y];
    setSaved({ zoom: Math.max(1, Math.min(MOST_ZOOM, saved.zoom * factor)), x, y });
  }

  function geneAt({ nativeEvent: { offsetX, offsetY } }: PointerEvent): number {
    const gaps = placesIn(scene.overview, frame).map(([x, y]) =>
      Math.hypot(x - offsetX, y - offsetY),
    );
    return gaps.indexOf(Math.min(REACH_PIXELS, ...gaps));
  }

  function move(event: PointerEvent) {
    const [start, x, y] = [press.current, event.clientX, event.clientY];
    const gene = start ? -1 : geneAt(event);
    setHover(gene < 0 ? undefined : { gene, x, y });
    if (start && saved.zoom > 1 && (dragged || Math.hypot(x - start.x, y - start.y) > 4))
      setDragged(panned(start.x - x, start.y - y));
  }

  function release(event: PointerEvent) {
    if (dragged) setSaved(dragged);
    else if (press.current) select(genes.slice(geneAt(event), geneAt(event) + 1));
    press.current = null;
    setDragged(undefined);
  }

  return (
    <div ref={holder} className="network-canvas">
      <canvas
        ref={canvas}
        role="img"
        aria-label={`${count(scene.lines.length, "edge")} among ${count(genes.length, "gene")}`}
        tabIndex={0}
        style={{
          height,
          cursor: hover ? "pointer" : saved.zoom > 1 ? "grab" : undefined,
          touchAction: saved.zoom > 1 ? "none" : undefined,
        }}
        onPointerDown={(event) => {
          press.current = { x: event.clientX, y: event.clientY };
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={move}
        onPointerUp={release}
        onPointerLeave={() => setHover(undefined)}
        onKeyDown={(event) => {
          const pan = PANS[event.key];
          if (event.key === "Escape") select([]);
          if (!pan || saved.zoom === 1) return;
          event.preventDefault();
          setSaved(panned(pan[0], pan[1]));
        }}
      />
      <div className="canvas-buttons">
        <Button size="small" icon={ZoomIn} aria-label="Zoom in" onClick={() => zoomBy(2)} />
        <Button size="small" icon={ZoomOut} aria-label="Zoom out" onClick={() => zoomBy(0.5)} />
        <Button
          size="small"
          icon={Maximize}
          aria-label="Show all"
          onClick={() => setSaved(WHOLE)}
        />
        <Button
          size="small"
          icon={Download}
          aria-label="Save as PNG"
          onClick={() => savePicture(picture(), "Network", "png")}
        />
      </div>
      {hover && (
        <div className="graph-hint" style={{ left: hover.x, top: hover.y }}>
          <strong>{genes[hover.gene]}</strong>{" "}
          {count(neighboursOf(scene.lines, hover.gene).length, "link")}
        </div>
      )}
    </div>
  );
}

function draw(canvas: HTMLCanvasElement, scene: Scene, frame: Frame) {
  const scale = devicePixelRatio;
  Object.assign(canvas, { width: frame.width * scale, height: frame.height * scale });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.scale(scale, scale);
  paint(context, marksOf(scene, frame), frame);
}
