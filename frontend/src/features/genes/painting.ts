/** Draws a large network on a plain canvas: one stroke for all the edges of a colour. */
import { FONT, INK } from "../../ui";
import { type Frame, LABEL_SIZE, type Marks } from "./marks";

export function paint(context: CanvasRenderingContext2D, marks: Marks, frame: Frame) {
  const { places } = marks;
  context.fillStyle = "white";
  context.fillRect(0, 0, frame.width, frame.height);
  for (const { strokes, dots, dotOpacity } of marks.layers) {
    for (const { lines, colour, opacity, width } of strokes) {
      Object.assign(context, { strokeStyle: colour, globalAlpha: opacity, lineWidth: width });
      // Thousands of crossing lines in one path are far slower to fill than in several.
      for (let first = 0; first < lines.length; first += 100) {
        context.beginPath();
        for (const { source, target } of lines.slice(first, first + 100)) {
          context.moveTo(places[source][0], places[source][1]);
          context.lineTo(places[target][0], places[target][1]);
        }
        context.stroke();
      }
    }
    context.globalAlpha = dotOpacity;
    for (const { gene, radius, colour, square } of dots) {
      const [x, y] = places[gene];
      context.fillStyle = colour;
      context.beginPath();
      if (square) context.rect(x - radius, y - radius, 2 * radius, 2 * radius);
      else context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    }
  }
  Object.assign(context, { textAlign: "center", lineJoin: "round", lineWidth: 3 });
  Object.assign(context, { strokeStyle: "white", fillStyle: INK });
  for (const { name, x, y, weight } of marks.labels) {
    context.font = `${weight} ${LABEL_SIZE}px ${FONT}`;
    context.strokeText(name, x, y);
    context.fillText(name, x, y);
  }
}
