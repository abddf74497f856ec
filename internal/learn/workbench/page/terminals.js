import { html, useLayoutEffect, useRef } from "./vendor.js";
import { theme } from "./header.js";
import { attempt, redraw } from "./store.js";
import { Icon, Tabs } from "./widgets.js";
import { t } from "./words.js";

export function Terminals({ bench, step }) {
  const { nodes, lab } = bench;
  const holder = useRef();
  const screen = bench.screenOf(bench.node);
  useLayoutEffect(() => void screen.show(holder.current), [screen]);
  useLayoutEffect(() => void screen.paint(), [screen, theme()]);

  const tabs = lab.nodes.map(({ name, aliases }) => ({
    id: name,
    title: name,
    hint: aliases?.join(", "),
    icon: name === "control" ? "terminal" : "server",
  }));
  const select = (name) => {
    bench.node = name;
    redraw();
    requestAnimationFrame(() => bench.screenOf(name).focus());
  };
  const at = bench.step(nodes.step);
  const elsewhere = step && nodes.up && !nodes.moving && step !== at;
  const move = (fresh) => attempt(() => bench.moveNodes(step ?? at ?? lab.steps[0], fresh));
  const where = at ? t("nodes-at", { Step: lab.steps.indexOf(at) + 1 }) : nodes.up && t("nodes-after-the-last-step");
  return html`
    <section class="terminals pane" aria-label=${t("terminals")}>
      <header class="bar">
        <${Tabs} label=${t("nodes")} tabs=${tabs} current=${bench.node} onSelect=${select} />
        <span class="where grow ${elsewhere ? "elsewhere" : ""}" data-at=${nodes.moving ? "" : nodes.step}>
          ${nodes.moving ? t("starting-the-nodes") : where}
        </span>
        ${
          elsewhere &&
          html`
            <button id="bring" class="small" onClick=${() => move(false)}>${t("bring-them-to-this-step")}</button>
          `
        }
        ${
          step?.script &&
          step === at &&
          html`
            <button
              id="keep"
              class="small"
              title="${t("save-commands-into", { Script: step.script })} (Ctrl+Enter)"
              disabled=${!bench.canSaveCommands(step)}
              onClick=${() => bench.saveCommands(step)}
            >
              ${t("save-commands")}
            </button>
          `
        }
        <button id="reset" class="quiet small" disabled=${nodes.moving} title=${t("reset-does")} onClick=${() => move(true)}>
          <${Icon} name="reset" />
          ${t("reset")}
        </button>
      </header>
      ${
        nodes.problem &&
        html`
          <p class="notice" role="alert">${nodes.problem}</p>
        `
      }
      ${
        nodes.editing &&
        html`
          <p class="notice calm">
            <span class="grow">${t("terminal-waits", { Path: nodes.editing })}</span>
            <button id="edited" class="small primary" onClick=${() => bench.finishEditing()}>${t("done")}</button>
          </p>
        `
      }
      ${
        screen.waiting.length > 0 &&
        html`
          <p class="waiting" role="status">
            <span>${t("commands-waiting")}</span>
            <code class="grow">${screen.waiting.map(({ command }) => command).join(" ; ")}</code>
            <button id="cancel-waiting" class="small" onClick=${() => screen.cancel()}>${t("cancel")}</button>
          </p>
        `
      }
      <div class="view" ref=${holder} />
    </section>
  `;
}
