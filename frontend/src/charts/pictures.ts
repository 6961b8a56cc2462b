/** Saving what is on screen. */

// A full page's width in most journals, at their line-art resolution.
const PRINT_INCHES = 7;
const PRINT_DPI = 600;
const LARGEST_SIDE = 8000;
// A canvas writes no resolution, and journals check it. This is PNG's pHYs chunk for PRINT_DPI.
const RESOLUTION_CHUNK = Uint8Array.from([
  0, 0, 0, 9, 112, 72, 89, 115, 0, 0, 92, 70, 0, 0, 92, 70, 1, 20, 148, 67, 65,
]);
const PNG_HEADER_BYTES = 33;

export type PictureFormat = "svg" | "png";
export type Picture = { svg: string; width: number; height: number };

export function saveFile(content: Blob, title: string, extension: string) {
  const anchor = document.createElement("a");
  const stem = title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80);
  anchor.download = `${stem.replace(/^-|-$/g, "") || "edgewise"}.${extension}`;
  anchor.href = URL.createObjectURL(content);
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

/** The drawing as it stands, without the parts marked `data-screen-only`. */
export function pictureOf(drawing: SVGSVGElement): Picture {
  const { width, height } = drawing.viewBox.baseVal;
  const copy = drawing.cloneNode(true) as SVGSVGElement;
  for (const part of copy.querySelectorAll("[data-screen-only]")) part.remove();
  copy.removeAttribute("style");
  copy.setAttribute("width", String(width));
  copy.setAttribute("height", String(height));
  return { svg: new XMLSerializer().serializeToString(copy), width, height };
}

export async function savePicture(picture: Picture, title: string, format: PictureFormat) {
  const svg = new Blob([picture.svg], { type: "image/svg+xml" });
  saveFile(format === "svg" ? svg : await rasterise(svg, picture), title, format);
}

async function rasterise(svg: Blob, { width, height }: Picture): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  await image.decode();
  const scale = Math.min((PRINT_INCHES * PRINT_DPI) / width, LARGEST_SIDE / height);
  const canvas = document.createElement("canvas");
  canvas.width = Math.round(width * scale);
  canvas.height = Math.round(height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!png) throw new Error("This browser cannot draw so large a picture. Save it as SVG.");
  const parts = [png.slice(0, PNG_HEADER_BYTES), RESOLUTION_CHUNK, png.slice(PNG_HEADER_BYTES)];
  return new Blob(parts, { type: png.type });
}
