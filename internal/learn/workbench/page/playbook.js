// What stands at a place in a playbook. It goes by indentation alone: a file that is being typed is seldom valid YAML.
const taskLists = ["tasks", "pre_tasks", "post_tasks", "handlers", "block", "rescue", "always"];

// entryOf reads a line as far as its key. The column is the key's, after any dash.
function entryOf(text) {
  const [lead, spaces, dash] = text.match(/^( *)(- +)?/);
  const [, key, value] = text.slice(lead.length).match(/^([\w.]+):(?: +|$)(.*)/) ?? [];
  return { indent: spaces.length, column: lead.length, isItem: Boolean(dash), key, value, blank: /^\s*(#|---|$)/.test(text) };
}

// mappingAt describes the mapping that a line is an entry of: its other keys, whether it is an item of a
// list, and the line of the key that holds it, or -1.
function mappingAt(entries, at) {
  const { column } = entries[at];
  const keys = [];
  let item = entries[at].isItem ? entries[at] : null;
  let parent = at - 1;
  for (; parent >= 0; parent--) {
    const entry = entries[parent];
    if (entry.blank) continue;
    // A list may stand at the column of its key.
    if (item ? entry.column <= item.indent : entry.column < column) break;
    if (item || entry.column > column) continue;
    keys.push(entry.key);
    if (entry.isItem) item = entry;
  }
  for (const entry of entries.slice(at + 1)) {
    if (!entry.blank && entry.indent < column) break;
    if (!entry.blank && entry.indent === column && !entry.isItem) keys.push(entry.key);
  }
  return { keys, isItem: Boolean(item), parent };
}

// kindsAt says what the mapping of a line may be: any of "play", "role", "task" and "handler".
function kindsAt(entries, at, path) {
  const { isItem, parent } = mappingAt(entries, at);
  if (!isItem) return [];
  if (parent < 0) {
    if (/(^|\/)handlers\//.test(path)) return ["handler"];
    if (/(^|\/)tasks\//.test(path)) return ["task"];
    if (/requirements\.ya?ml$/.test(path)) return [];
    const { column } = entries[at];
    const hasPlay = entries.some((entry) => entry.column === column && ["hosts", "import_playbook"].includes(entry.key));
    return hasPlay ? ["play"] : ["play", "task"];
  }
  const { key, value } = entries[parent];
  if (/^[|>]/.test(value) || !kindsAt(entries, parent, path).length) return [];
  if (key === "roles") return ["role"];
  return key === "handlers" ? ["handler"] : taskLists.includes(key) ? ["task"] : [];
}

export const takesModule = (kinds) => kinds.includes("task") || kinds.includes("handler");

// placeAt describes a line: the kinds of thing that it may belong to, the keys beside it, and the module
// whose options it is among, if any. findModule gives the page of a name.
export function placeAt(lines, at, path, findModule) {
  const entries = lines.map(entryOf);
  const { keys, isItem, parent } = mappingAt(entries, at);
  const place = { ...entries[at], keys, kinds: kindsAt(entries, at, path) };
  if (isItem || parent < 0 || /^[^#]/.test(entries[parent].value) || !takesModule(kindsAt(entries, parent, path))) return place;
  const { key } = entries[parent];
  const names = key === "args" ? mappingAt(entries, parent).keys : [key];
  return { ...place, module: names.map(findModule).find(Boolean) };
}
