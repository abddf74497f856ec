import "./nonce.js";
import { html, render, useLayoutEffect, useReducer, useState } from "./vendor.js";
import { Catalogue } from "./catalogue.js";
import { applyTheme } from "./header.js";
import { LabView } from "./lab.js";
import { onRedraw, page, tell } from "./store.js";
import { Dialog, IconButton } from "./widgets.js";
import { t } from "./words.js";

// The address is #/LAB/STEP, so that a reload and the Back button keep the learner's place.
function route() {
  const [, lab, step] = location.hash.split("/");
  try {
    return { lab: lab && decodeURIComponent(lab), step };
  } catch {
    return {};
  }
}

function App() {
  const [, draw] = useReducer((count) => count + 1, 0);
  const [{ lab, step }, setRoute] = useState(route);
  useLayoutEffect(() => void onRedraw(draw), []);
  useLayoutEffect(() => addEventListener("hashchange", () => setRoute(route())), []);
  const dismiss = () => {
    page.error = "";
    tell("");
  };
  return html`
    ${
      lab
        ? html`
            <${LabView} key=${lab} id=${lab} stepID=${step} />
          `
        : html`
            <${Catalogue} />
          `
    }
    ${
      page.question &&
      html`
        <${Dialog} ...${page.question} />
      `
    }
    ${
      (page.error || page.note) &&
      html`
        <div class="toast ${page.error ? "" : "calm"}" role="alert">
          <span>${page.error || page.note}</span>
          <${IconButton} icon="close" label=${t("close")} onClick=${dismiss} />
        </div>
      `
    }
  `;
}

// The second click of a double click does nothing: what is under the pointer by then is often the next step's.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button, a.button, .command pre")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

applyTheme();
document.body.replaceChildren();
render(
  html`
    <${App} />
  `,
  document.body,
);
