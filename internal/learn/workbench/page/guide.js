import { html, useLayoutEffect, useRef, useState } from "./vendor.js";
import { call } from "./api.js";
import { Checks } from "./checks.js";
import { Code, Markdown } from "./markdown.js";
import { Question } from "./question.js";
import { ask, attempt } from "./store.js";
import { Icon, Place, rove, statusName } from "./widgets.js";
import { t } from "./words.js";

// The pages before the first step and after the last. No step's id has an underscore.
export const INTRO = "_intro";
export const CLOSING = "_end";

export function Guide({ bench, pageID }) {
  const { lab } = bench;
  const step = bench.step(pageID);
  const body = useRef();
  useLayoutEffect(() => void body.current.scrollTo(0, 0), [pageID]);
  const actions = {
    run: (...commands) => bench.run(commands, step),
    file: (name) => bench.opens(name, step) && (() => bench.openFor(name, step, 1)),
  };
  return html`
    <section class="guide pane" aria-label=${t("Guide")}>
      <${Rail} bench=${bench} pageID=${pageID} />
      <article ref=${body} class="landing" tabindex="0">
        ${
          step &&
          html`
            <${Step} key=${step.id} bench=${bench} step=${step} actions=${actions} />
          `
        }
        ${
          pageID === INTRO &&
          html`
            <p class="label">${t("Introduction")}</p>
            <h1>${lab.title}</h1>
            <${Markdown} text=${lab.intro} ...${actions} />
            <${HowTo} />
          `
        }
        ${
          pageID === CLOSING &&
          html`
            <${Closing} bench=${bench} />
            <${Markdown} text=${lab.closing} ...${actions} />
          `
        }
      </article>
      ${
        step &&
        html`
          <${Checks} key=${step.id} bench=${bench} step=${step} />
        `
      }
      <${Footer} bench=${bench} step=${step} pageID=${pageID} />
    </section>
  `;
}

function Rail({ bench, pageID }) {
  const stop = (id, label, status, content) => html`
    <a
      class="stop ${status}"
      href=${bench.href(id)}
      data-step=${id}
      title=${label}
      aria-label=${label}
      aria-current=${id === pageID && "step"}
      tabindex=${id === pageID ? 0 : -1}
    >
      ${content}
    </a>
  `;
  return html`
    <nav class="rail" aria-label=${t("Steps")} onKeyDown=${(event) => rove(event, "a")}>
      ${stop(
        INTRO,
        t("Introduction"),
        "",
        html`
          <${Icon} name="book" />
        `,
      )}
      ${bench.lab.steps.map((step, i) => {
        const status = bench.standing(step);
        return stop(step.id, `${i + 1}. ${step.title} (${statusName(status)})`, status, i + 1);
      })}
      ${stop(
        CLOSING,
        t("Summary"),
        bench.result?.status === "passed" ? "passed" : "",
        html`
          <${Icon} name="flag" />
        `,
      )}
    </nav>
  `;
}

function HowTo() {
  const tips = [
    ["play", t("Click a command in the guide to run it in the terminal.")],
    ["pencil", t("Answer questions right in the guide, and edit files in the editor or with your own.")],
    ["check", t("Each save replays your folder on fresh nodes, and grades every step.")],
    ["picture", t("Pictures shows what your own run did.")],
  ];
  return html`
    <ul class="how-to">
      ${tips.map(
        ([icon, text]) => html`
          <li>
            <${Icon} name=${icon} />
            ${text}
          </li>
        `,
      )}
    </ul>
  `;
}

function Step({ bench, step, actions }) {
  const { steps } = bench.lab;
  const question = (id) => {
    const asked = step.questions.find((each) => each.id === id);
    return (
      asked &&
      html`
        <${Question} key=${id} bench=${bench} step=${step} question=${asked} />
      `
    );
  };
  const hints = bench.hints[step.id] ?? [];
  return html`
    <p class="label">${t("Step {0} of {1}", steps.indexOf(step) + 1, steps.length)}</p>
    <h1>${step.title}</h1>
    <${Markdown} text=${step.guide} question=${question} ...${actions} />
    ${
      (step.script || step.run || step.files) &&
      html`
        <dl class="graded">
          ${
            step.files &&
            html`
              <dt>${t("This step's files")}</dt>
              <dd><span class="place">${step.files}/</span></dd>
            `
          }
          ${
            step.script &&
            html`
              <dt>${t("Grading runs")}</dt>
              <dd><${Place} bench=${bench} step=${step} file=${step.script} /></dd>
            `
          }
          ${
            step.run &&
            html`
              <dt>${t("Grading runs")}</dt>
              <dd class="wide"><${Code} text=${step.run.trim()} language="sh" run=${actions.run} /></dd>
            `
          }
        </dl>
      `
    }
    <div aria-live="polite">
      ${hints.map(
        (hint, i) => html`
          <aside class="hint">
            <p class="label">
              <${Icon} name="bulb" />
              ${t("Hint {0} of {1}", i + 1, step.hints)}
            </p>
            <p>${hint}</p>
          </aside>
        `,
      )}
    </div>
  `;
}

function Closing({ bench }) {
  const { result, lab } = bench;
  const finished = result?.status === "passed";
  return html`
    <p class="label">${t("Summary")}</p>
    <h1>${finished ? t("Full marks. Well done!") : t("{0} of {1} points so far", result?.score ?? 0, lab.max_score)}</h1>
    ${result?.notes?.map(
      (note) => html`
        <p class="muted">${note}</p>
      `,
    )}
    <ol class="tally">
      ${lab.steps.map((step) => {
        const { score, max } = bench.points(step);
        return html`
          <li class=${bench.standing(step)}>
            <a href=${bench.href(step.id)}>${step.title}</a>
            <span class="points">${score} / ${max}</span>
          </li>
        `;
      })}
    </ol>
  `;
}

function Footer({ bench, step, pageID }) {
  const pages = [INTRO, ...bench.lab.steps.map(({ id }) => id), CLOSING];
  const next = pages[pages.indexOf(pageID) + 1];
  const left = step ? step.hints - (bench.hints[step.id]?.length ?? 0) : 0;
  const [asked, setAsked] = useState(false);
  useLayoutEffect(() => {
    if (asked) document.querySelector(".hint:last-child")?.scrollIntoView({ block: "nearest" });
    setAsked(false);
  }, [left]);
  const hint = () => {
    setAsked(true);
    attempt(() => call("POST", `${bench.api}/steps/${step.id}/hint`));
  };
  const solution = async () => {
    const body = t("It is shown as the difference from your files, and changes none of them.");
    if (await ask({ title: t("Show this step's solution?"), body, action: t("Show") })) bench.showSolution(step);
  };
  return html`
    <footer>
      ${
        step &&
        html`
          <button id="hint" class="quiet" disabled=${left <= 0} onClick=${hint}>
            <${Icon} name="bulb" />
            ${t("Hint")}${
              left > 0 &&
              html`
                <span class="badge">${left}</span>
              `
            }
          </button>
          <button id="solution" class="quiet" onClick=${solution}>
            <${Icon} name="eye" />
            ${t("Solution")}
          </button>
        `
      }
      <span class="grow" />
      <a
        id="next"
        class="button ${!step || bench.standing(step) === "passed" ? "primary" : ""}"
        href=${next ? bench.href(next) : "#/"}
      >
        ${pageID === INTRO ? t("Begin") : next === CLOSING ? t("Finish") : next ? t("Next step") : t("All labs")}
        <${Icon} name="next" />
      </a>
    </footer>
  `;
}
