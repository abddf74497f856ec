import { html, useEffect } from "./vendor.js";
import { attempt, redraw } from "./store.js";
import { Mark } from "./widgets.js";
import { t } from "./words.js";

const letter = (index) => String.fromCharCode("a".charCodeAt(0) + index);

// Question is answered in place. The answer goes to the sheet in the folder, and comes back from there.
export function Question({ bench, step, question }) {
  const { id, kind, text, choices, several } = question;
  const saved = bench.answers[id] ?? { text: "" };
  const key = `answer:${id}`;
  const draftNow = () => bench.drafts.all[key]?.text ?? null;
  const draft = draftNow();
  const setDraft = (text) => {
    bench.drafts.set(key, text === null ? null : { text });
    redraw();
  };
  const given = draft ?? (choices ? (saved.letters ?? []).join(", ") : saved.text);
  const verdict = draft === null && saved.text && bench.verdictOn(step, question);
  const send = () => {
    const text = draftNow();
    if (text === null) return;
    attempt(async () => {
      await bench.answer(id, text);
      if (draftNow() === text) setDraft(null);
    });
  };
  const submit = (event) => {
    event.preventDefault();
    send();
  };
  // Leaving the step gives the answer that is ticked or typed.
  useEffect(() => send, []);
  const choose = ({ target }) => setDraft(new FormData(target.form).getAll(id).join(", "));
  const submitOnEnter = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event);
  const kinds = { prediction: t("your-prediction"), measurement: t("measure-it"), quiz: t("question") };
  return html`
    <form class="question ${verdict ? verdict.status : ""}" data-question=${id} onSubmit=${submit}>
      <fieldset>
        <legend>
          <span class="label">${kinds[kind]}${several && ` · ${t("choose-all-that-apply")}`}</span>
          ${text}
        </legend>
        ${choices?.map(
          (choice, i) => html`
            <label class="choice">
              <input
                type=${several ? "checkbox" : "radio"}
                name=${id}
                value=${letter(i)}
                checked=${given.split(", ").includes(letter(i))}
                onChange=${choose}
              />
              <b>${letter(i)}</b>
              <span>${choice}</span>
            </label>
          `,
        )}
        <div class="reply">
          ${
            !choices &&
            html`
              <textarea
                rows=${given.split("\n").length}
                aria-label=${text}
                title=${t("new-line")}
                spellcheck=${false}
                value=${given}
                onInput=${(event) => setDraft(event.target.value)}
                onKeyDown=${submitOnEnter}
                onChange=${submit}
              />
            `
          }
          ${
            (!choices || draft !== null || !saved.text) &&
            html`
              <button type="submit" class="small ${draft === null ? "" : "primary"}" disabled=${draft === null}>
                ${t("answer")}
              </button>
            `
          }
        </div>
      </fieldset>
      <div aria-live="polite">
        ${
          verdict &&
          html`
            <div class="verdict">
              <${Mark} status=${verdict.status} />
              ${says(verdict, kind)}
            </div>
          `
        }
      </div>
    </form>
  `;
}

function says({ status, message }, kind) {
  if (status === "open") return t("answer-saved");
  // The learner is to look for the outcome before being told it.
  if (status === "passed" && kind === "prediction")
    return html`
      <details>
        <summary>${t("show-outcome")}</summary>
        ${message}
      </details>
    `;
  return html`
    <span>${message || t("that-is-right")}</span>
  `;
}
