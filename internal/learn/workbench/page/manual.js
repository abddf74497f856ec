// Completion and help for playbooks, from the manual that ansible-doc prints.
import { EditorView, acceptCompletion, activateHover, autocompletion, hoverTooltip, html, keymap, render } from "./vendor.js";
import { call } from "./api.js";
import { placeAt, takesModule } from "./playbook.js";
import { highlight } from "./syntax.js";
import { language, t } from "./words.js";

let manual;

// load reports whether the manual is there. Without it the editor is merely plain.
async function load() {
  manual ??= await call("GET", "manual").catch(() => undefined);
  return Boolean(manual);
}

const fullName = (page) => `${page.collection}.${page.name}`;
const namesOf = ({ name, aliases = [] }) => [name, ...aliases];
const findModule = (name = "") =>
  manual.modules.find(
    (page) => name === fullName(page) || namesOf(page).includes(name.replace(/^ansible\.(builtin|legacy)\./, "")),
  );
const findOption = (page, name) => page?.options.find((option) => namesOf(option).includes(name));
const usable = (page) => page.options.filter(({ name, refused }) => !refused && name !== "free_form");

function place(state, position, path) {
  const line = state.doc.lineAt(position);
  return { ...placeAt(state.doc.toJSON(), line.number - 1, path, findModule), line };
}

const keyCompletion = (label, more) => ({ label, apply: `${label}: `, ...more });

// A module that takes options leaves the cursor where they go.
function moduleCompletion(page, column) {
  const inline = !usable(page).length || findOption(page, "free_form");
  const apply = `${fullName(page)}:${inline ? " " : `\n${" ".repeat(column + 2)}`}`;
  return { label: fullName(page), apply, info: () => drawn(ModuleHelp, { page }) };
}

function keysFor({ kinds, keys, module, column }) {
  if (module) {
    return usable(module)
      .filter((option) => !namesOf(option).some((name) => keys.includes(name)))
      .map((option) =>
        keyCompletion(option.name, {
          detail: option.required ? t("manual-required") : option.type,
          boost: option.required ? 1 : 0,
          info: () => drawn(OptionHelp, { option }),
        }),
      );
  }
  const needsModule = takesModule(kinds) && !keys.some((key) => findModule(key) || key === "block");
  const places = keys.includes("block") ? ["block"] : kinds;
  const keywords = new Set([...places.flatMap((kind) => manual.keywords[kind]), ...(needsModule ? ["block"] : [])]);
  const modules = needsModule ? manual.modules : [];
  return [
    ...[...keywords].filter((name) => !keys.includes(name)).map((name) => keyCompletion(name)),
    ...modules.map((page) => moduleCompletion(page, column)),
  ];
}

function valuesFor({ module, key }) {
  const option = findOption(module, key);
  return (option?.choices ?? (option?.type === "bool" ? ["true", "false"] : [])).map((label) => ({ label }));
}

function complete(context, path) {
  const here = place(context.state, context.pos, path);
  const word = context.matchBefore(/[\w.]*/);
  const before = here.line.text.slice(here.column, word.from - here.line.from);
  if ((!word.text && !context.explicit) || context.pos < here.line.from + here.line.text.trimEnd().length) return null;
  const options = before === "" ? keysFor(here) : /^[\w.]+: +$/.test(before) ? valuesFor(here) : [];
  // Once a value is whole, Enter must begin the next line.
  if (before && options.some(({ label }) => label === word.text)) return null;
  // Without update, an open list would ignore clicks and Tab for a moment after each letter.
  return { from: word.from, options, update: (_result, _from, _to, next) => complete(next, path) };
}

async function explain(state, position, path) {
  if (!(await load())) return null;
  const { line, column, key, kinds, module } = place(state, position, path);
  const option = findOption(module, key);
  const page = takesModule(kinds) && findModule(key);
  if (!option && !page) return null;
  const dom = option ? drawn(OptionHelp, { option }) : drawn(ModuleHelp, { page });
  return { pos: line.from + column, end: line.to, create: () => ({ dom }) };
}

function drawn(View, properties) {
  const dom = Object.assign(document.createElement("div"), { className: "help" });
  render(
    html`
      <${View} ...${properties} />
    `,
    dom,
  );
  return dom;
}

function ModuleHelp({ page }) {
  const options = usable(page).map(({ name, required }) => (required ? t("manual-required-option", { Name: name }) : name));
  return html`
    <p>
      <code><b>${fullName(page)}</b></code>
    </p>
    <p>${(language() === "ja" && page.summary_ja) || page.summary}</p>
    <pre class="code">${highlight(page.example.trimEnd(), "yaml")}</pre>
    ${
      options.length > 0 &&
      html`
        <p class="muted">${t("manual-options", { Names: options.join(", ") })}</p>
      `
    }
  `;
}

function OptionHelp({ option }) {
  const facts = [
    option.refused && t("manual-refused"),
    option.choices && t("manual-choices", { Names: option.choices.join(", ") }),
    option.default !== undefined && t("manual-default", { Value: option.default }),
    option.aliases && t("manual-aliases", { Names: option.aliases.join(", ") }),
  ];
  return html`
    <p>
      <code><b>${option.name}</b></code>
      <span class="badge">${option.type}</span>
      ${
        option.required &&
        html`
          <span class="badge">${t("manual-required")}</span>
        `
      }
    </p>
    ${facts.filter(Boolean).map(
      (fact) => html`
        <p>${fact}</p>
      `,
    )}
  `;
}

// manualFor gives the editor's extensions for a file: none unless it may be a playbook.
export function manualFor(path) {
  if (!/\.ya?ml$/.test(path) || /(^|\/)(group_vars|host_vars|vars|defaults|meta|files|templates)\//.test(path)) return [];
  const help = hoverTooltip((view, position) => explain(view.state, position, path), { hideOnChange: true });
  const helpAtCursor = (view) => {
    activateHover(view, view.state.selection.main.head, -1, { tooltip: help, until: (change) => Boolean(change.selection) });
    return true;
  };
  // Help that F1 opened stays until the selection is set, even to what it was.
  const dismiss = (view) => {
    if (view.state.field(help.active).length) view.dispatch({ selection: view.state.selection });
  };
  const source = async (context) => {
    // What is typed while the manual is on its way must ask again, or an empty answer for the old text would stand.
    context.addEventListener("abort", () => {}, { onDocChange: true });
    return (await load()) ? complete(context, path) : null;
  };
  return [
    EditorView.domEventHandlers({ blur: (_, view) => dismiss(view) }),
    autocompletion({ override: [source], icons: false }),
    help,
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      { key: "F1", run: helpAtCursor },
      { key: "Escape", run: dismiss },
    ]),
  ];
}
