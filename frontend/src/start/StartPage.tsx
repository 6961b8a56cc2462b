import { DropZone } from "./DropZone";
import { Examples } from "./Examples";
import { Studies } from "./Studies";
import "./start.css";

export default function StartPage() {
  return (
    <div className="page stack start">
      <title>Edgewise</title>
      <header>
        <h1>Which proteins depend directly on which?</h1>
        <p className="muted">
          Edgewise finds the direct links in cytometry and gene expression data, and says how sure
          each one is.
        </p>
      </header>
      <Studies />
      <DropZone />
      <Examples />
    </div>
  );
}
