import { html } from "./vendor.js";
import { call } from "./api.js";
import { ask, attempt, preferences, redraw } from "./store.js";
import { IconButton } from "./widgets.js";
import { language, t } from "./words.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => applyTheme());

export const theme = () => document.documentElement.dataset.theme;

export function applyTheme(chosen = preferences.get("theme")) {
  document.documentElement.dataset.theme = chosen ?? (prefersDark.matches ? "dark" : "light");
  redraw();
}

function toggleTheme() {
  const other = theme() === "dark" ? "light" : "dark";
  preferences.set("theme", other);
  applyTheme(other);
}

const chooseLanguage = (lang) =>
  attempt(async () => {
    await call("PUT", "language", { lang });
    document.documentElement.lang = lang;
  });

function showKeys() {
  const keys = [
    ["F6, Shift+F6", t("Move between the guide, the editor and the terminal")],
    ["Ctrl+S, ⌘S", t("Save, and grade again")],
    ["Ctrl+F, ⌘F", t("Find and replace in the editor")],
    ["Esc, Tab", t("Leave the editor")],
    ["← → ↑ ↓", t("Move among steps, tabs and files, or resize a pane")],
  ];
  const body = html`
    <dl class="keys">
      ${keys.map(
        ([key, does]) => html`
          <dt><kbd>${key}</kbd></dt>
          <dd>${does}</dd>
        `,
      )}
    </dl>
  `;
  ask({ title: t("Keyboard"), body });
}

export function Header({ children }) {
  const languages = { [language()]: language(), en: "English", ja: "日本語" };
  return html`
    <header class="top">
      <a class="brand" href="#/" title=${t("All labs")}>
        <img src="icon.svg" alt="" width="22" height="22" />
        labctl
      </a>
      ${
        children ??
        html`
          <span class="grow" />
        `
      }
      <select
        class="quiet"
        id="language"
        aria-label=${t("Language")}
        value=${language()}
        onChange=${(event) => chooseLanguage(event.target.value)}
      >
        ${Object.entries(languages).map(
          ([code, name]) => html`
            <option key=${code} value=${code}>${name}</option>
          `,
        )}
      </select>
      <${IconButton} icon="keys" label=${t("Keyboard")} onClick=${showKeys} />
      <${IconButton} id="theme" icon=${theme() === "dark" ? "sun" : "moon"} label=${t("Light or dark")} onClick=${toggleTheme} />
    </header>
  `;
}
