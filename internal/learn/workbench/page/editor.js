import { html, useEffect, useLayoutEffect, useRef, useState } from "./vendor.js";
import { call } from "./api.js";
import { attempt, tell } from "./store.js";
import { Tree, remove, rename } from "./tree.js";
import { Diff, Empty, IconButton } from "./widgets.js";
import { t } from "./words.js";

export function Editor({ bench, step }) {
  const { document } = bench;
  return html`
    <div class="editor">
      <${Tree} bench=${bench} step=${step} />
      ${
        document?.view
          ? html`
              <${Sheet} key=${document.path} bench=${bench} step=${step} document=${document} />
            `
          : html`
              <${Empty} icon="file"><p>${t("choose-a-file-to-edit")}</p><//>
            `
      }
    </div>
  `;
}

function Sheet({ bench, step, document }) {
  const { path, view, base, dirty, conflict } = document;
  const ownCopy = bench.ownCopy(path, step);
  const holder = useRef();
  useLayoutEffect(() => void holder.current.replaceChildren(view.dom), [view]);
  useLayoutEffect(() => {
    if (!bench.wantedLine) return;
    document.goTo(bench.wantedLine);
    view.focus();
    bench.wantedLine = 0;
  });
  return html`
    <div class="sheet">
      <header>
        <span class="path grow">
          ${path}${
            !base.version &&
            html`
              <span class="badge">${t("new")}</span>
            `
          }
        </span>
        <${IconButton}
          id="rename"
          icon="pencil"
          label=${t("rename-or-move")}
          disabled=${!base.version}
          onClick=${() => rename(bench, path)}
        />
        <${IconButton}
          id="delete"
          icon="trash"
          label=${t("delete")}
          disabled=${!base.version}
          onClick=${() => remove(bench, path)}
        />
        <${IconButton}
          id="discard"
          icon="reset"
          label=${t("discard-edits")}
          disabled=${!dirty}
          onClick=${() => discard(document)}
        />
        <button
          id="save"
          class="small ${dirty ? "primary" : ""}"
          disabled=${!dirty}
          title="Ctrl+S"
          onClick=${() => bench.saveAll()}
        >
          ${dirty || !base.version ? t("save") : t("saved")}
        </button>
      </header>
      ${
        conflict &&
        html`
          <${Conflict} document=${document} />
        `
      }
      ${
        ownCopy &&
        html`
          <p class="notice calm">
            <span class="grow">${t("step-has-own-files")}</span>
            <button id="own-copy" class="small" onClick=${() => bench.editOwnCopy(document, step)}>
              ${t("edit-this-steps-copy")}
            </button>
          </p>
        `
      }
      ${
        base.unfit &&
        !dirty &&
        html`
          <${Empty} icon="file"><p>${whyUnfit(base)}</p><//>
        `
      }
      <div class="text" ref=${holder} hidden=${Boolean(base.unfit) && !dirty} />
    </div>
  `;
}

const whyUnfit = ({ unfit }) => (unfit === "large" ? t("file-too-large") : t("not-utf8"));

const discard = (document) =>
  attempt(async () => {
    await document.discard();
    tell(t("edits-kept"));
  });

function Conflict({ document }) {
  const { conflict } = document;
  const [diff, setDiff] = useState("");
  useEffect(() => {
    let wanted = true;
    call("POST", document.urlOf("diff"), document.draft).then(
      (reply) => wanted && setDiff(reply.diff),
      () => {},
    );
    return () => (wanted = false);
  }, [conflict.version, document.text]);
  const keepMine = () =>
    attempt(async () => {
      if ((await document.save(conflict)) && conflict.version) tell(t("other-kept"));
    });
  const gone = !conflict.version;
  return html`
    <div class="conflict" role="alert">
      <div class="notice">
        <span class="grow">${gone ? t("deleted-on-disk") : t("changed-on-disk")}</span>
        <button id="keep-mine" class="small" onClick=${keepMine}>${t("save-mine")}</button>
        <button id="take-disk" class="small" onClick=${() => discard(document)}>
          ${gone ? t("discard-mine") : t("use-the-one-on-disk")}
        </button>
      </div>
      ${
        !gone &&
        html`
          <details open>
            <summary>${t("conflict-diff")}</summary>
            ${
              conflict.unfit
                ? html`
                    <p>${whyUnfit(conflict)}</p>
                  `
                : html`
                    <${Diff} text=${diff} />
                  `
            }
          </details>
        `
      }
    </div>
  `;
}
