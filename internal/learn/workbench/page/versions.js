// Versions lists what the learner can get back: the copies that were kept, and the starter's files.
import { html, useEffect, useState } from "./vendor.js";
import { call } from "./api.js";
import { attempt, tell } from "./store.js";
import { Diff, Empty } from "./widgets.js";
import { language, t } from "./words.js";

export function Versions({ bench }) {
  const [versions, setVersions] = useState();
  useEffect(() => {
    call("GET", `${bench.api}/versions`).then(setVersions, () => setVersions([]));
  }, [bench.fingerprint]);
  if (!versions) return null;
  if (!versions.length)
    return html`
      <${Empty} icon="history"><p>${t("no-versions")}</p><//>
    `;
  const section = (title, items) =>
    items.length > 0 &&
    html`
      <p class="label">${title}</p>
      ${items.map(
        (version) => html`
          <${Version} key=${version.id} bench=${bench} version=${version} />
        `,
      )}
    `;
  return html`
    <div class="reading landing versions" tabindex="0">
      ${section(
        t("kept-copies"),
        versions.filter(({ starter }) => !starter),
      )}
      ${section(
        t("starter-files"),
        versions.filter(({ starter }) => starter),
      )}
    </div>
  `;
}

function Version({ bench, version: { id, path, time, restorable } }) {
  const [open, setOpen] = useState(false);
  const [content, setContent] = useState();
  const url = `${bench.api}/version?id=${encodeURIComponent(id)}`;
  useEffect(() => {
    if (!open) return;
    const read = async () => setContent(await call("GET", url));
    // A starter's version is gone once it has been restored, which is no error.
    if (content) read().catch(() => {});
    else attempt(read);
  }, [open, bench.fingerprint]);
  const restore = () =>
    attempt(async () => {
      const document = bench.documents.get(path);
      if (document?.dirty) await document.discard();
      await call("POST", url);
      await bench.openFile(path, 1);
      tell(t("restored", { Path: path }));
    });
  return html`
    <details data-version=${id} onToggle=${(event) => setOpen(event.target.open)}>
      <summary>
        <code>${path}</code>
        <span class="muted">${time && new Date(time).toLocaleString(language())}</span>
      </summary>
      ${
        content &&
        html`
          ${
            restorable && content.diff
              ? html`
                  <p class="muted">${t("version-diff")}</p>
                  <${Diff} text=${content.diff} />
                `
              : html`
                  <pre class="code output">${content.text}</pre>
                `
          }
          ${
            restorable &&
            html`
              <button class="small restore" onClick=${restore}>${t("restore")}</button>
            `
          }
        `
      }
    </details>
  `;
}
