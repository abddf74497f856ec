import { html } from "./vendor.js";
import { call } from "./api.js";
import { ask, attempt, preferences, redraw, shareLanguage } from "./store.js";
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
    shareLanguage(lang);
  });

function showKeys() {
  const keys = [
    ["F6, Shift+F6", t("keys-panes")],
    ["Ctrl+S, ⌘S", t("keys-save")],
    ["Ctrl+Enter, ⌘Enter", t("save-commands")],
    ["F2, Delete", t("keys-files")],
    ["Ctrl+F, ⌘F", t("keys-find")],
    ["Ctrl+Space", t("keys-complete")],
    ["F1", t("keys-help")],
    ["Esc, Tab", t("keys-leave")],
    ["← → ↑ ↓", t("keys-arrows")],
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
  ask({ title: t("keyboard"), body });
}

export function Header({ children }) {
  const languages = { [language()]: language(), en: "English", ja: "日本語" };
  return html`
    <header class="top">
      <a class="brand" href="#/" title=${t("all-labs")}>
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
        aria-label=${t("language")}
        value=${language()}
        onChange=${(event) => chooseLanguage(event.target.value)}
      >
        ${Object.entries(languages).map(
          ([code, name]) => html`
            <option key=${code} value=${code}>${name}</option>
          `,
        )}
      </select>
      <${IconButton} id="keys" icon="keys" label=${t("keyboard")} onClick=${showKeys} />
      <${IconButton} id="theme" icon=${theme() === "dark" ? "sun" : "moon"} label=${t("light-or-dark")} onClick=${toggleTheme} />
    </header>
  `;
}
