// Highlighting, for the editor and for code in guides and pictures alike.
import {
  StreamLanguage,
  highlightCode,
  html,
  jinja2,
  json,
  properties,
  shell,
  tagHighlighter,
  tags,
  yamlLanguage,
} from "./vendor.js";

// hcl is a tokeniser for HCL. Its stack holds what is open: a quote, an interpolation or a brace within one.
const hcl = {
  languageData: { commentTokens: { line: "#" } },
  startState: () => ({ open: [], heredoc: "", comment: false }),
  token(stream, state) {
    if (state.heredoc) {
      if (stream.string.trim() === state.heredoc) state.heredoc = "";
      stream.skipToEnd();
      return "string";
    }
    if (state.open.at(-1) === '"' && stream.sol()) state.open.pop();
    return state.open.at(-1) === '"' ? hclString(stream, state) : hclCode(stream, state);
  },
};

function hclString(stream, state) {
  if (stream.match(/^[$%]\{/)) {
    state.open.push("${");
    return "keyword";
  }
  if (stream.eat('"')) state.open.pop();
  else if (!stream.match(/^(\\.|\$\$\{|%%\{)/)) stream.next();
  return "string";
}

function hclCode(stream, state) {
  if (state.comment || stream.match("/*")) {
    state.comment = !stream.match(/^.*?\*\//);
    if (state.comment) stream.skipToEnd();
    return "comment";
  }
  if (stream.match(/^(#|\/\/).*/)) return "comment";
  const heredoc = stream.match(/^<<-?(\w+)$/);
  if (heredoc) {
    state.heredoc = heredoc[1];
    return "string";
  }
  if (stream.match(/^[\w-]+(?=\s*=(?![=>]))/)) return "propertyName";
  if (stream.match(/^\d+(\.\d+)?/) || stream.match(/^(true|false|null)\b/)) return "number";
  if (stream.match(/^[\w-]+(?=\()/)) return "builtin";
  if (stream.match(/^(for|in|if)\b/) || stream.match(/^[\w-]+(?=(\s+"[^"]*")*\s*\{)/)) return "keyword";
  if (stream.match(/^[\w-]+/)) return null;
  const character = stream.next();
  if (character === '"' || character === "{") state.open.push(character);
  if (character === "}" && state.open.pop() === "${") return "keyword";
  return character === '"' ? "string" : null;
}

const languages = [
  [/^(ya?ml)$/, yamlLanguage],
  [/^(hcl|tf|tofu|terraform|tfvars)$/, StreamLanguage.define(hcl)],
  [/^(sh|bash|shell)$/, StreamLanguage.define(shell)],
  [/^(ini|cfg|conf|toml)$/, StreamLanguage.define(properties)],
  [/^(j2|jinja2?)$/, StreamLanguage.define(jinja2)],
  [/^(json)$/, StreamLanguage.define(json)],
];

export const languageNamed = (name) => languages.find(([names]) => names.test(name))?.[1];

export function languageOf(path, text) {
  const otherwise = /^#!.*sh\b/.test(text) ? "sh" : /(group|host)_vars\//.test(path) ? "yaml" : "";
  return languageNamed(path.split(".").pop()) ?? languageNamed(otherwise);
}

export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.heading, tags.meta, tags.tagName], class: "code-keyword" },
  { tag: [tags.string, tags.quote], class: "code-string" },
  { tag: [tags.number, tags.bool, tags.atom, tags.null, tags.attributeName], class: "code-number" },
  { tag: [tags.propertyName, tags.definition(tags.variableName)], class: "code-name" },
  { tag: [tags.standard(tags.variableName), tags.labelName, tags.typeName], class: "code-builtin" },
  { tag: tags.comment, class: "code-comment" },
]);

export function highlight(text, name) {
  const language = languageNamed(name);
  if (!language) return text;
  const pieces = [];
  const put = (piece, classes) =>
    pieces.push(
      classes
        ? html`
            <span class=${classes}>${piece}</span>
          `
        : piece,
    );
  highlightCode(text, language.parser.parse(text), highlighter, put, () => put("\n"));
  return pieces;
}
