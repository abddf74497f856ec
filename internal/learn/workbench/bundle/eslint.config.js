// Run from the folder above, so that the page's own source is in reach: scripts/lint-page does.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["page/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["bundle/*.js"], languageOptions: { globals: globals.node } },
  // The page reads terminal output, which is full of control characters.
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-control-regex": "off" } },
];
