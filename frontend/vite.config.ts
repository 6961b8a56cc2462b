import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

// The default mode builds the served app; "report" builds the same explorer as one file.
export default defineConfig(({ mode }) => {
  const report = mode === "report";
  return {
    logLevel: "warn",
    plugins: [react(), report && viteSingleFile()],
    publicDir: report ? false : "public",
    build: {
      outDir: "../backend/edgewise/page",
      // This rewrites syntax and CSS; `lib` in tsconfig.json keeps newer functions out.
      target: ["safari16", "firefox121", "chrome111"],
      license: !report && { fileName: "licences.txt" },
      emptyOutDir: !report,
      // The server's content security policy refuses fonts in data: addresses.
      assetsInlineLimit: 0,
      // Plotly is one large chunk, loaded only when a chart is shown.
      chunkSizeWarningLimit: 2000,
      reportCompressedSize: false,
      rolldownOptions: { input: report ? "report.html" : "index.html" },
    },
    test: { globalSetup: "write-vectors.js" },
    server: { proxy: { "/api": "http://127.0.0.1:8000" } },
  };
});
