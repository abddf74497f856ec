import { html, useState } from "./vendor.js";
import { call } from "./api.js";
import { ask, attempt } from "./store.js";
import { t } from "./words.js";

// Pack is the button that writes the zip to hand in: of a bench's lab, or else of the course.
export function Pack({ bench }) {
  const [busy, setBusy] = useState(false);
  const pack = async () => {
    if (bench && !(await bench.saveAll())) return;
    setBusy(true);
    const packed = await attempt(() => call("POST", bench ? `${bench.api}/zip` : "zip"));
    setBusy(false);
    if (!packed) return;
    const body = html`
      <div class="packed">
        <pre class="code output">${packed.scores}</pre>
        <p>${packed.written}</p>
      </div>
    `;
    ask({ title: t("packed"), body });
  };
  return html`
    <button id="pack" class="button" disabled=${busy} onClick=${pack}>${busy ? t("grading") : t("pack")}</button>
  `;
}
