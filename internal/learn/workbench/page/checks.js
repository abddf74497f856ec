import { html, useState } from "./vendor.js";
import { Icon, Mark, Place } from "./widgets.js";
import { t } from "./words.js";

// Checks is a step's grade. Folded, it shows only the first thing to mend: one mistake reads as one failure.
export function Checks({ bench, step }) {
  const [unfolded, setUnfolded] = useState(false);
  const result = bench.resultOf(step);
  if (!result)
    return html`
      <section class="checks"><p class="heading">${t("Grading…")}</p></section>
    `;

  const checks = result.checks.map((check, index) => {
    const question = step.questions.find((each) => each.check === index);
    if (question && check.status !== "passed" && !bench.answers[question.id])
      return { title: check.title, status: "open", question };
    // The step's one cause is said once, and a right answer is explained beside its question.
    const message = check.message === result.message || (question && check.status === "passed") ? "" : check.message;
    return { ...check, message, question, title: check.hidden ? t("A hidden check") : check.title };
  });
  const cause = result.message && { status: result.status, message: result.message, file: result.file, line: result.line };
  const first = checks.find((check) => check.status !== "passed");
  const shown = unfolded
    ? [cause, ...checks]
    : [bench.awaitsPrediction(step) ? checks.find((check) => check.status === "open") : cause || first];
  const { score, max } = bench.points(step);
  const passed = checks.filter((check) => check.status === "passed").length;
  return html`
    <section class="checks ${result.status}" aria-label=${t("Checks")}>
      <button class="heading" id="checks" aria-expanded=${unfolded} onClick=${() => setUnfolded(!unfolded)}>
        <b aria-live="polite">
          ${result.status === "passed" ? t("Step passed") : t("{0} of {1} checks pass", passed, checks.length)}
        </b>
        <span class="pips grow" aria-hidden="true">
          ${checks.map(
            (check) => html`
              <i class=${check.status} />
            `,
          )}
        </span>
        <span class="points">${t("{0} / {1} points", score, max)}</span>
        <${Icon} name=${unfolded ? "down" : "up"} />
      </button>
      <ul>
        ${shown.filter(Boolean).map(
          (check) => html`
            <${Check} bench=${bench} ...${check} />
          `,
        )}
        ${
          unfolded &&
          bench.result.notes?.map(
            (note) => html`
              <li class="check muted">${note}</li>
            `,
          )
        }
      </ul>
    </section>
  `;
}

function Check({ bench, status, title, message, file, line, question }) {
  const visit = () => {
    const form = document.querySelector(`[data-question="${question.id}"]`);
    form.scrollIntoView({ block: "center" });
    form.querySelector("input, textarea").focus();
  };
  return html`
    <li class="check ${status}">
      <${Mark} status=${status} />
      <div>
        ${
          title &&
          html`
            <p class="asks">${title}</p>
          `
        }
        ${
          message &&
          html`
            <p class="message">${message}</p>
          `
        }
        ${
          question && status !== "passed"
            ? html`
                <button class="link" onClick=${visit}>${t("Go to the question")}</button>
              `
            : file &&
              html`
                <${Place} bench=${bench} file=${file} line=${line} />
              `
        }
      </div>
    </li>
  `;
}
