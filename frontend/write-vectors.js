import { execFileSync } from "node:child_process";

/** Before vitest runs, Python writes what src/result/vectors.test.ts expects. */
export default function writeVectors() {
  execFileSync("python", ["-m", "tests.page_vectors", "frontend/vectors.json"], {
    cwd: new URL("..", import.meta.url),
    stdio: "inherit",
  });
}
