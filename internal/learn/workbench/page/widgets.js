import { html, useLayoutEffect, useRef, useState } from "./vendor.js";
import { preferences } from "./store.js";
import { t } from "./words.js";

const icons = {
  book: "M8 4c-1.5-1.2-3.5-1.3-6-1v9c2.5-.3 4.5-.2 6 1 1.5-1.2 3.5-1.3 6-1V3c-2.5-.3-4.5-.2-6 1zm0 0v9",
  bulb: "M6 14h4M6 11.5C6 10 3.8 9 3.8 6.2a4.2 4.2 0 018.4 0C12.2 9 10 10 10 11.5z",
  check: "M3.5 8.5l3 3 6-7",
  close: "M4 4l8 8M12 4l-8 8",
  down: "M4 6l4 4 4-4",
  eye: "M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8zM8 6.3a1.7 1.7 0 100 3.4 1.7 1.7 0 000-3.4z",
  file: "M4 2h5l3 3v9H4zM9 2v3h3",
  flag: "M4 14V2.5h8.5L10.5 6l2 3H4",
  folderPlus: "M2 3.5h4l1.5 2H14v7H2zM8 7.3v3.4M6.3 9h3.4",
  history: "M8 2a6 6 0 100 12A6 6 0 008 2zM8 4.8V8l2.2 1.5",
  keys: "M1.5 4h13v8h-13zM4.5 6.7h0M7 6.7h0M9.3 6.7h0M11.5 6.7h0M5 9.5h6",
  lock: "M4 7.5h8v6H4zM5.5 7.5V5a2.5 2.5 0 015 0v2.5",
  moon: "M13.5 9.5A5.8 5.8 0 016.5 2.5a5.8 5.8 0 107 7z",
  next: "M6 3l5 5-5 5",
  pencil: "M3 13l.7-3L11 2.7 13.3 5 6 12.3z",
  picture: "M6 2h4v3.5H6zM1.5 10.5h4V14h-4zM10.5 10.5h4V14h-4zM8 5.5V8M3.5 10.5V8h9v2.5",
  play: "M5 3.2v9.6L12.5 8z",
  plus: "M8 3v10M3 8h10",
  reset: "M2.8 8a5.2 5.2 0 101.6-3.8L2.8 5.8M2.8 2.5v3.3h3.3",
  server: "M2.5 3h11v4h-11zM2.5 9h11v4h-11zM5 5h0M5 11h0",
  sun: "M8 5.3a2.7 2.7 0 100 5.4 2.7 2.7 0 000-5.4zM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  terminal: "M3 4l4 4-4 4M8.5 12.5H13",
  text: "M3 4h10M3 8h10M3 12h6",
  trash: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  up: "M4 10l4-4 4 4",
  warning: "M8 3.5v5.5M8 12.2h0",
};

export const Icon = ({ name }) => html`
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${icons[name]} /></svg>
`;

export const IconButton = ({ icon, label, ...rest }) => html`
  <button type="button" class="quiet square" title=${label} aria-label=${label} ...${rest}>
    <${Icon} name=${icon} />
  </button>
`;

export const statusName = (status) =>
  ({ passed: t("passed"), failed: t("failed"), error: t("could-not-be-graded"), blocked: t("blocked"), open: t("to-do") })[
    status
  ];

// Mark shows a status by shape as well as by colour.
export function Mark({ status }) {
  const icon = { passed: "check", failed: "close", error: "warning", blocked: "lock" }[status];
  return html`
    <span class="mark ${status}" role="img" aria-label=${statusName(status)}>
      ${
        icon &&
        html`
          <${Icon} name=${icon} />
        `
      }
    </span>
  `;
}

export const Meter = ({ value, max }) => html`
  <span class="meter ${value === max && max ? "full" : ""}"><span style=${{ width: `${(100 * value) / (max || 1)}%` }} /></span>
`;

export const Empty = ({ icon, children }) => html`
  <div class="empty">
    <${Icon} name=${icon} />
    ${children}
  </div>
`;

// Diff draws the hunks of a unified diff.
export function Diff({ text }) {
  const kinds = { "+": "added", "-": "removed", "@": "gap" };
  const lines = text
    .trimEnd()
    .split("\n")
    .filter((line) => !line.startsWith("\\"));
  return html`
    <div class="code diff">
      ${lines.map(
        (line) => html`
          <pre class=${kinds[line[0]]} data-sign=${line[0]}>${line.slice(1)}${"\n"}</pre>
        `,
      )}
    </div>
  `;
}

// rove moves the focus among a container's items with the arrow keys, so that Tab passes them in one stop.
export function rove(event, selector, [back, forward] = ["ArrowLeft", "ArrowRight"]) {
  const items = [...event.currentTarget.querySelectorAll(selector)];
  const at = items.indexOf(document.activeElement);
  const to = { [back]: at - 1, [forward]: at + 1, Home: 0, End: items.length - 1 }[event.key];
  if (to === undefined || at < 0 || event.altKey) return;
  event.preventDefault();
  items.at(to % items.length).focus();
}

export function Tabs({ label, tabs, current, onSelect, kind = "tabs" }) {
  return html`
    <div class=${kind} role="tablist" aria-label=${label} onKeyDown=${(event) => rove(event, "[role=tab]")}>
      ${tabs.map(
        (tab) => html`
          <button
            role="tab"
            data-tab=${tab.id}
            title=${tab.hint}
            aria-selected=${tab.id === current}
            tabindex=${tab.id === current ? 0 : -1}
            onClick=${() => onSelect(tab.id)}
          >
            ${
              tab.icon &&
              html`
                <${Icon} name=${tab.icon} />
              `
            }${tab.title}${
              tab.badge &&
              html`
                <span class="badge">${tab.badge}</span>
              `
            }
          </button>
        `,
      )}
    </div>
  `;
}

// Split lays two panes side by side or one above the other, with a handle that the arrow keys move too.
export function Split({ name, stacked, initial, children: [first, second] }) {
  const [share, setShare] = useState(() => preferences.get(name, initial));
  const move = (to) => {
    to = Math.min(80, Math.max(15, to));
    setShare(to);
    preferences.set(name, to);
  };
  const drag = ({ currentTarget: handle, pointerId, clientX, clientY }) => {
    if (!handle.hasPointerCapture(pointerId)) return;
    const box = handle.parentElement.getBoundingClientRect();
    move(100 * (stacked ? (clientY - box.top) / box.height : (clientX - box.left) / box.width));
  };
  const grab = (event) => {
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
  };
  const nudge = ({ key }) => move(share + ({ ArrowLeft: -3, ArrowUp: -3, ArrowRight: 3, ArrowDown: 3 }[key] ?? 0));
  return html`
    <div class="split ${stacked ? "stacked" : "beside"}" style=${{ "--share": `${share}%` }}>
      ${first}
      <div
        class="handle"
        role="separator"
        tabindex="0"
        aria-label=${t("resize")}
        aria-orientation=${stacked ? "horizontal" : "vertical"}
        aria-valuenow=${Math.round(share)}
        onPointerDown=${grab}
        onPointerMove=${drag}
        onKeyDown=${nudge}
        onDblClick=${() => move(initial)}
      />
      ${second}
    </div>
  `;
}

export function Dialog({ title, body, field, action, danger, settle }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    dialog.current.showModal();
    dialog.current.querySelector("input")?.setSelectionRange(field.length, field.length);
  }, []);
  const finish = (answer) => {
    dialog.current.close();
    settle(answer);
  };
  const submit = (event) => {
    event.preventDefault();
    finish(field === undefined || event.target.elements.text.value.trim());
  };
  return html`
    <dialog ref=${dialog} aria-label=${title} onCancel=${() => settle(null)}>
      <form onSubmit=${submit}>
        <h2>${title}</h2>
        <div>${body}</div>
        ${
          field !== undefined &&
          html`
            <input name="text" type="text" defaultValue=${field} aria-label=${title} required autocomplete="off" />
          `
        }
        <footer>
          <button type="button" onClick=${() => finish(null)}>${action ? t("cancel") : t("close")}</button>
          ${
            action &&
            html`
              <button type="submit" class=${danger ? "danger" : "primary"}>${action}</button>
            `
          }
        </footer>
      </form>
    </dialog>
  `;
}

// Place is a file and line that opens the editor there. With a step, the file is one of /workspace at that step.
export function Place({ bench, step, file, line }) {
  const text = line ? `${file}:${line}` : file;
  const path = bench.locate(file, step);
  if (!path)
    return html`
      <span class="place">${text}</span>
    `;
  return html`
    <button class="place link" onClick=${() => bench.openFile(path, line || 1)}>${text}</button>
  `;
}
