import js from "@eslint/js";
import globals from "globals";

// These share one scope without saying which names they take from each other.
const UNCHECKED = "arrows,banks,box,cards,dom,form,grid,lecture,listing,memory,numbers,quiz,traffic,transport";

export default [
  { ignores: [".venv/", "_build/", `scanedu/**/{${UNCHECKED}}.js`, "scanedu/widgets/player/replay.js"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["scanedu/**/*.js"], languageOptions: { sourceType: "script" } },
  { files: ["web/worker.js"], languageOptions: { globals: globals.worker } },
];
