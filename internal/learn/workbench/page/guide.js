import { html, useLayoutEffect, useRef, useState } from "./vendor.js";
import { call } from "./api.js";
import { Checks } from "./checks.js";
import { Code, Markdown } from "./markdown.js";
import { Pack } from "./pack.js";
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
    <section class="guide pane" aria-label=${t("guide")}>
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
            <p class="label">${t("introduction")}</p>
            <h1>${lab.title}</h1>
            <${Markdown} text=${lab.intro} ...${actions} />
            ${lab.notes?.map(
              (note) => html`
                <p class="notice calm">${note}</p>
              `,
            )}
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
    <nav class="rail" aria-label=${t("steps")} onKeyDown=${(event) => rove(event, "a")}>
      ${stop(
        INTRO,
        t("introduction"),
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
        t("summary"),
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
    ["play", t("how-to-run")],
    ["pencil", t("how-to-answer")],
    ["terminal", t("how-to-save")],
    ["check", t("how-to-grade")],
    ["picture", t("how-to-pictures")],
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
    <p class="label">${t("step-number", { Number: steps.indexOf(step) + 1, Total: steps.length })}</p>
    <h1>${step.title}</h1>
    <${Markdown} text=${step.guide} question=${question} ...${actions} />
    ${
      (step.script || step.run || step.files) &&
      html`
        <dl class="graded">
          ${
            step.files &&
            html`
              <dt>${t("this-steps-files")}</dt>
              <dd><span class="place">${step.files}/</span></dd>
            `
          }
          ${
            step.script &&
            html`
              <dt>${t("grading-runs")}</dt>
              <dd><${Place} bench=${bench} step=${step} file=${step.script} /></dd>
            `
          }
          ${
            step.run &&
            html`
              <dt>${t("grading-runs")}</dt>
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
              ${t("hint-number", { Number: i + 1, Total: step.hints })}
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
    <p class="label">${t("summary")}</p>
    <h1>${finished ? t("full-marks") : t("points-so-far", { Score: result?.score ?? 0, Most: lab.max_score })}</h1>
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
    <p><${Pack} bench=${bench} /></p>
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
    attempt(() => call("POST", `${bench.api}/steps/${step.id}/hint?shown=${step.hints - left}`));
  };
  const solution = async () => {
    const body = t("solution-is-a-diff");
    if (await ask({ title: t("confirm-solution"), body, action: t("show") })) bench.showSolution(step);
  };
  return html`
    <footer>
      ${
        step &&
        html`
          <button id="hint" class="quiet" disabled=${left <= 0} onClick=${hint}>
            <${Icon} name="bulb" />
            ${t("hint")}${
              left > 0 &&
              html`
                <span class="badge">${left}</span>
              `
            }
          </button>
          ${
            bench.lab.has_solution &&
            html`
              <button id="solution" class="quiet" onClick=${solution}>
                <${Icon} name="eye" />
                ${t("solution")}
              </button>
            `
          }
        `
      }
      <span class="grow" />
      <a
        id="next"
        class="button ${!step || bench.standing(step) === "passed" ? "primary" : ""}"
        href=${next ? bench.href(next) : "#/"}
      >
        ${pageID === INTRO ? t("begin") : next === CLOSING ? t("finish") : next ? t("next-step") : t("all-labs")}
        <${Icon} name="next" />
      </a>
    </footer>
  `;
}
