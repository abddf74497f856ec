import { html, useState } from "./vendor.js";
import { Icon, Mark, Place } from "./widgets.js";
import { t } from "./words.js";

// Checks is a step's grade. Folded, it shows only the first thing to mend: one mistake reads as one failure.
export function Checks({ bench, step }) {
  const [unfolded, setUnfolded] = useState(false);
  const result = bench.resultOf(step);
  if (!result)
    return html`
      <section class="checks"><p class="heading">${t("grading")}</p></section>
    `;

  // What the learner has not begun is still to do, and no failure.
  const toDo = bench.standing(step) === "open";
  const tone = (status) => (toDo && status === "failed" ? "open" : status);
  const checks = result.checks.map((check, index) => {
    const question = step.questions.find((each) => each.check === index);
    if (question && check.status !== "passed" && !bench.answers[question.id])
      return { title: check.title, status: "open", question };
    // The step's one cause is said once, and a right answer is explained beside its question.
    const message = check.message === result.message || (question && check.status === "passed") ? "" : check.message;
    return { ...check, status: tone(check.status), message, question, title: check.hidden ? t("hidden-check") : check.title };
  });
  const cause = causeOf(bench, step, result, tone);
  const first = checks.find((check) => check.status !== "passed");
  const prediction =
    bench.awaitsPrediction(step) && checks.find(({ question }) => question?.kind === "prediction" && !bench.answers[question.id]);
  const shown = unfolded ? [cause, ...checks] : prediction ? [bench.didNotStart(step) && cause, prediction] : [cause || first];
  const untouched = toDo && !step.questions.some(({ id }) => bench.answers[id]);
  const { score, max } = bench.points(step);
  const passed = checks.filter((check) => check.status === "passed").length;
  return html`
    <section class="checks ${tone(result.status)}" aria-label=${t("checks")}>
      <button class="heading" id="checks" aria-expanded=${unfolded} onClick=${() => setUnfolded(!unfolded)}>
        <b aria-live="polite">
          ${result.status === "passed" ? t("step-passed") : untouched ? t("not-started") : t("checks-pass", { Passed: passed, Total: checks.length })}
        </b>
        <span class="pips grow" aria-hidden="true">
          ${checks.map(
            (check) => html`
              <i class=${check.status} />
            `,
          )}
        </span>
        <span class="points">${t("points", { Score: score, Most: max })}</span>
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

function causeOf(bench, step, { status, message, file, line }, tone) {
  if (status === "failed" && bench.report.unscripted[step.id]) {
    const advice = t("run-then-save", { Script: step.script });
    return { status: "open", message: advice, file: step.script };
  }
  return message && { status: tone(status), message, file, line };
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
                <button class="link" onClick=${visit}>${t("go-to-the-question")}</button>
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
