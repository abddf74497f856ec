// All that the page takes from third parties. scripts/bundle-workbench turns it into page/vendor.js.gz.
import htm from "htm";
import { h } from "preact";

export const html = htm.bind(h);
export { h, render } from "preact";
export { useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";

export { default as MarkdownIt } from "markdown-it";

export { Terminal } from "@xterm/xterm";
export { FitAddon } from "@xterm/addon-fit";
import "@xterm/xterm/css/xterm.css";

export { EditorState } from "@codemirror/state";
export {
  EditorView,
  activateHover,
  drawSelection,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  hoverTooltip,
  keymap,
  lineNumbers,
} from "@codemirror/view";
export { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
export { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
export { StreamLanguage, bracketMatching, indentUnit, syntaxHighlighting } from "@codemirror/language";
export { searchKeymap } from "@codemirror/search";
export { highlightCode, tagHighlighter, tags } from "@lezer/highlight";
export { yamlLanguage } from "@codemirror/lang-yaml";
export { json } from "@codemirror/legacy-modes/mode/javascript";
export { jinja2 } from "@codemirror/legacy-modes/mode/jinja2";
export { properties } from "@codemirror/legacy-modes/mode/properties";
export { shell } from "@codemirror/legacy-modes/mode/shell";
