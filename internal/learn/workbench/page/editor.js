import { html, useLayoutEffect, useRef, useState } from "./vendor.js";
import { call } from "./api.js";
import { ask, attempt } from "./store.js";
import { Empty, Icon, IconButton, rove } from "./widgets.js";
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
              <${Empty} icon="file"><p>${t("Choose a file to edit.")}</p><//>
            `
      }
    </div>
  `;
}

// rows lists a folder's entries in the order in which they are drawn: folders first, each followed by what it holds.
function rows(files, isOpen, parent = "", depth = 0) {
  return files
    .filter(({ path }) => path.startsWith(parent) && !path.includes("/", parent.length))
    .sort((a, b) => Boolean(b.dir) - Boolean(a.dir))
    .flatMap((file) => [
      { ...file, name: file.path.slice(parent.length), depth },
      ...(file.dir && isOpen(file.path) ? rows(files, isOpen, `${file.path}/`, depth + 1) : []),
    ]);
}

function Tree({ bench, step }) {
  const [toggled, setToggled] = useState({});
  const current = bench.document?.path ?? "";
  const tree = useRef();
  useLayoutEffect(() => {
    setToggled((all) => Object.fromEntries(Object.entries(all).filter(([path]) => !current.startsWith(`${path}/`))));
    tree.current.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }, [current]);
  // The folders of other steps start closed.
  const isOthers = (path) => bench.lab.steps.some((other) => other.files === path && path !== step?.files);
  const isOpen = (path) => toggled[path] ?? (current.startsWith(`${path}/`) || !isOthers(path));
  const visible = rows(bench.files, isOpen);
  const stop = visible.find((row) => row.path === current) ?? visible[0];
  const create = () =>
    attempt(async () => {
      const body = t("Folders on the way are made too.");
      const path = await ask({ title: t("New file"), body, field: step?.files ? `${step.files}/` : "", action: t("Create") });
      if (!path) return;
      await call("PUT", `${bench.api}/file?path=${encodeURIComponent(path)}`, { text: "", version: "" });
      await bench.openFile(path, 1);
    });
  return html`
    <nav class="files">
      <header>
        <span class="label grow">${t("Files")}</span>
        <${IconButton} id="new-file" icon="plus" label=${t("New file")} onClick=${create} />
      </header>
      <div
        ref=${tree}
        role="tree"
        aria-label=${t("Files")}
        onKeyDown=${(event) => rove(event, "button", ["ArrowUp", "ArrowDown"])}
      >
        ${visible.map(
          (row) => html`
            <button
              key=${row.path}
              role="treeitem"
              data-path=${row.path}
              title=${row.path}
              class=${row.path === step?.script || row.path === step?.files ? "own" : ""}
              style=${{ "--depth": row.depth }}
              aria-level=${row.depth + 1}
              aria-selected=${row.path === current}
              aria-expanded=${row.dir && isOpen(row.path)}
              tabindex=${row === stop ? 0 : -1}
              onClick=${() => (row.dir ? setToggled({ ...toggled, [row.path]: !isOpen(row.path) }) : bench.openFile(row.path))}
            >
              <${Icon} name=${row.dir ? (isOpen(row.path) ? "down" : "next") : "file"} />
              <span>${row.name}</span>
              ${
                bench.documents.get(row.path)?.dirty &&
                html`
                  <i class="unsaved" role="img" aria-label=${t("Not saved")} />
                `
              }
            </button>
          `,
        )}
      </div>
    </nav>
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
  const rename = () =>
    attempt(async () => {
      const to = await ask({ title: t("Rename or move"), field: path, action: t("Rename") });
      if (!to || to === path || !(await document.save())) return;
      await call("PATCH", document.url, { to });
      bench.closeFile(path);
      await bench.openFile(to);
    });
  const remove = () =>
    attempt(async () => {
      if (!(await ask({ title: t("Delete {0}?", path), body: t("This cannot be undone."), action: t("Delete"), danger: true })))
        return;
      await call("DELETE", document.url, { version: base.version });
      bench.closeFile(path);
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
        <${IconButton} id="rename" icon="pencil" label=${t("Rename or move")} disabled=${!base.version} onClick=${rename} />
        <${IconButton} id="delete" icon="trash" label=${t("Delete")} disabled=${!base.version} onClick=${remove} />
        <button
          id="save"
          class="small ${dirty ? "primary" : ""}"
          disabled=${!dirty}
          title="Ctrl+S"
          onClick=${() => bench.saveAll()}
        >
          ${dirty || !base.version ? t("Save") : t("Saved")}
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
            <span class="grow">${t("This step keeps its own files. An edit here would change other steps.")}</span>
            <button id="own-copy" class="small" onClick=${() => bench.openFor(ownCopy.slice(step.files.length + 1), step, 1)}>
              ${t("Edit this step's copy")}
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

const whyUnfit = ({ unfit }) =>
  unfit === "large"
    ? t("This file is over 1 MB. Open it in your own editor.")
    : t("This file is not UTF-8 text. Open it in your own editor.");

function Conflict({ document }) {
  const { conflict } = document;
  const gone = !conflict.version;
  return html`
    <div class="conflict" role="alert">
      <div class="notice">
        <span class="grow">
          ${gone ? t("This file was deleted on disk while you edited it here.") : t("This file changed on disk while you edited it here.")}
        </span>
        <button id="keep-mine" class="small" onClick=${() => attempt(() => document.save(conflict))}>${t("Save mine")}</button>
        <button id="take-disk" class="small" onClick=${() => document.adopt(conflict)}>
          ${gone ? t("Discard mine") : t("Use the one on disk")}
        </button>
      </div>
      ${
        !gone &&
        html`
          <details>
            <summary>${t("Show the one on disk")}</summary>
            <pre class="code">${conflict.unfit ? whyUnfit(conflict) : conflict.text}</pre>
          </details>
        `
      }
    </div>
  `;
}
