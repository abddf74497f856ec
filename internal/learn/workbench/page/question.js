import { html, useState } from "./vendor.js";
import { attempt } from "./store.js";
import { Mark } from "./widgets.js";
import { t } from "./words.js";

const letter = (index) => String.fromCharCode("a".charCodeAt(0) + index);

// Question is answered in place. The answer goes to the sheet in the folder, and comes back from there.
export function Question({ bench, step, question }) {
  const { id, kind, text, choices, several } = question;
  const saved = bench.answers[id] ?? { text: "" };
  const [draft, setDraft] = useState(null);
  const given = draft ?? (choices ? (saved.letters ?? []).join(", ") : saved.text);
  const verdict = draft === null && saved.text && bench.verdictOn(step, question);
  const submit = (event) => {
    event.preventDefault();
    if (draft === null) return;
    attempt(async () => {
      await bench.answer(id, draft);
      setDraft((now) => (now === draft ? null : now));
    });
  };
  const choose = ({ target }) => setDraft(new FormData(target.form).getAll(id).join(", "));
  const submitOnEnter = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event);
  const kinds = { prediction: t("Your prediction"), measurement: t("Measure it"), quiz: t("Question") };
  return html`
    <form class="question ${verdict ? verdict.status : ""}" data-question=${id} onSubmit=${submit}>
      <fieldset>
        <legend>
          <span class="label">${kinds[kind]}${several && ` · ${t("choose all that apply")}`}</span>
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
                title=${t("Shift+Enter starts a new line.")}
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
                ${t("Answer")}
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
  if (status === "open") return t("Saved. It is judged once the step has run.");
  // The learner is to look for the outcome before being told it.
  if (status === "passed" && kind === "prediction")
    return html`
      <details>
        <summary>${t("Once you have tried it: the outcome")}</summary>
        ${message}
      </details>
    `;
  return html`
    <span>${message || t("That is right.")}</span>
  `;
}
