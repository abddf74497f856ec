// The list of the learner's files, and what can be done to a file or a folder as a whole.
import { html, useLayoutEffect, useRef, useState } from "./vendor.js";
import { call } from "./api.js";
import { ask, attempt } from "./store.js";
import { Icon, IconButton, rove } from "./widgets.js";
import { t } from "./words.js";

const urlOf = (bench, kind, path) => `${bench.api}/${kind}?path=${encodeURIComponent(path)}`;
const openWithin = (bench, path) => [...bench.documents.values()].filter((each) => `${each.path}/`.startsWith(`${path}/`));

// askPath takes a path as people type it: with backslashes, a full-width slash, or a slash at the end.
async function askPath(question) {
  const typed = await ask(question);
  return typed?.replace(/[\\／]/g, "/").replace(/^(\.\/|\/workspace\/)+|\/+$/g, "");
}

export const rename = (bench, path) =>
  attempt(async () => {
    const to = await askPath({ title: t("rename-or-move"), field: path, action: t("rename") });
    if (!to || to === path) return;
    const open = openWithin(bench, path);
    for (const document of open) if (!(await document.save())) return bench.openFile(document.path);
    const shown = open.includes(bench.document) && bench.document.path;
    await call("PATCH", urlOf(bench, "file", path), { to });
    for (const document of open) bench.closeFile(document.path);
    if (shown) await bench.openFile(to + shown.slice(path.length));
  });

export const remove = (bench, path, isFolder) =>
  attempt(async () => {
    const body = isFolder ? t("folder-is-kept") : t("file-is-kept");
    if (!(await ask({ title: t("confirm-delete", { Path: path }), body, action: t("delete"), danger: true }))) return;
    const open = openWithin(bench, path);
    for (const document of open) await document.discard();
    const url = urlOf(bench, isFolder ? "folder" : "file", path);
    await call("DELETE", url, isFolder ? undefined : { version: (open[0]?.base ?? (await call("GET", url))).version });
    for (const document of open) bench.closeFile(document.path);
  });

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

export function Tree({ bench, step }) {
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
  const question = (title) => ({
    title,
    body: t("folders-made"),
    field: step?.files ? `${step.files}/` : "",
    action: t("create"),
  });
  const create = () =>
    attempt(async () => {
      const path = await askPath(question(t("new-file")));
      if (!path) return;
      await call("PUT", urlOf(bench, "file", path), { text: "", version: "" });
      await bench.openFile(path, 1);
    });
  const createFolder = () =>
    attempt(async () => {
      const path = await askPath(question(t("new-folder")));
      if (path) await call("POST", urlOf(bench, "folder", path));
    });
  const onKey = ({ key }, { path, dir }) => (key === "F2" ? rename(bench, path) : key === "Delete" && remove(bench, path, dir));
  return html`
    <nav class="files">
      <header>
        <span class="label grow">${t("files")}</span>
        <${IconButton} id="new-file" icon="plus" label=${t("new-file")} onClick=${create} />
        <${IconButton} id="new-folder" icon="folderPlus" label=${t("new-folder")} onClick=${createFolder} />
      </header>
      <div
        ref=${tree}
        role="tree"
        aria-label=${t("files")}
        onKeyDown=${(event) => rove(event, "[role=treeitem]", ["ArrowUp", "ArrowDown"])}
      >
        ${visible.map(
          (row) => html`
            <div key=${row.path} class="row" role="none">
              <button
                onKeyDown=${(event) => onKey(event, row)}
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
                    <i class="unsaved" role="img" aria-label=${t("not-saved")} />
                  `
                }
              </button>
              ${
                row.dir &&
                html`
                  <span class="actions">
                    <${IconButton}
                      data-rename=${row.path}
                      tabindex="-1"
                      icon="pencil"
                      label=${t("rename-or-move")}
                      onClick=${() => rename(bench, row.path)}
                    />
                    <${IconButton}
                      data-delete=${row.path}
                      tabindex="-1"
                      icon="trash"
                      label=${t("delete")}
                      onClick=${() => remove(bench, row.path, true)}
                    />
                  </span>
                `
              }
            </div>
          `,
        )}
      </div>
    </nav>
  `;
}
