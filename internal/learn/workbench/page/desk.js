import { h, html, useEffect, useState } from "./vendor.js";
import { call } from "./api.js";
import { Editor } from "./editor.js";
import { Pictures, picturesOf } from "./pictures/pictures.js";
import { redraw } from "./store.js";
import { highlight } from "./syntax.js";
import { Versions } from "./versions.js";
import { Diff, Empty, Place, Tabs } from "./widgets.js";
import { t } from "./words.js";

// Desk is the pane above the terminals: the editor, and what the last replay showed.
export function Desk({ bench, step }) {
  const solving = step && bench.solving === step.id;
  const tabs = [
    { id: "editor", icon: "pencil", title: t("editor") },
    step && { id: "pictures", icon: "picture", title: t("pictures"), badge: picturesOf(bench, step).all.length || "" },
    step && { id: "output", icon: "text", title: t("graded-run") },
    { id: "versions", icon: "history", title: t("versions") },
    solving && { id: "solution", icon: "eye", title: t("solution") },
  ].filter(Boolean);
  const tab = tabs.some(({ id }) => id === bench.tab) ? bench.tab : "editor";
  const View = { editor: Editor, pictures: Pictures, output: Output, versions: Versions, solution: Solution }[tab];
  const veiled =
    (tab === "pictures" || tab === "output") && bench.awaitsPrediction(step) && !(tab === "output" && bench.didNotStart(step));
  const select = (id) => {
    bench.tab = id;
    redraw();
  };
  return html`
    <section class="desk pane" aria-label=${t("editor")}>
      <header class="bar"><${Tabs} label=${t("views")} tabs=${tabs} current=${tab} onSelect=${select} /></header>
      <div class="view" role="tabpanel">
        ${
          veiled
            ? html`
                <${Empty} icon="lock"><p>${t("predict-first")}</p><//>
              `
            : html`
                <${View} bench=${bench} step=${step} />
              `
        }
      </div>
    </section>
  `;
}

// A graded run has no terminal, so the tools print no colour. These are the lines that they would have coloured.
const tints = [
  [/^(fatal:|failed:|\[ERROR\]|│? ?Error:)/, "bad"],
  [/^(changed:|\[WARNING\]|│? ?Warning:)/, "warn"],
  [/^(ok:|Apply complete!|Destroy complete!|No changes\.)/, "good"],
];

function tinted(output) {
  const lines = output
    .replace(/\x1b\[[0-9;]*m/g, "")
    .replace(/^\n+/, "")
    .split(/^/m);
  return lines.map((line) => h("span", { class: tints.find(([start]) => start.test(line))?.[1] }, line));
}

function Output({ bench, step }) {
  const result = bench.resultOf(step);
  if (!result?.command)
    return html`
      <${Empty} icon="text"><p>${result?.message || t("no-command")}</p><//>
    `;
  return html`
    <div class="reading landing" tabindex="0">
      <p class="label">${t("graded-command")}</p>
      <pre class="code">${highlight(result.command.trim(), "sh")}</pre>
      <p class="label">${t("it-printed")}</p>
      <pre class="code output">${result.output ? tinted(result.output) : t("nothing")}</pre>
    </div>
  `;
}

function Solution({ bench, step }) {
  const [solution, setSolution] = useState();
  useEffect(() => {
    call("GET", `${bench.api}/steps/${step.id}/solution`).then(
      (files) => setSolution({ files: files.sort((a, b) => (a.path === "answers.txt") - (b.path === "answers.txt")) }),
      (error) => setSolution({ error: error.message }),
    );
  }, [step.id, bench.fingerprint]);
  if (!solution) return null;
  if (!solution.files?.length) {
    return html`
      <${Empty} icon="eye"><p>${solution.error ?? t("same-as-solution")}</p><//>
    `;
  }

  return html`
    <div class="reading landing" tabindex="0">
      ${solution.files.map(
        ({ path, diff }) => html`
          <p><${Place} bench=${bench} file=${path} /></p>
          <${Diff} text=${diff} />
        `,
      )}
    </div>
  `;
}
