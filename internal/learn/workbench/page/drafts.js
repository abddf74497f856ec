// Drafts are what has been typed and not saved: edits of files, and answers. The server keeps them in the
// folder. Until it has one, the browser does, so that neither a reload nor a restart of the server loses it.
import { call } from "./api.js";
import { preferences } from "./store.js";

export class Drafts {
  all = {}; // by "file:PATH" or "answer:ID"
  #unsent = {};
  #storageKey = "";
  #timer;
  #turn = Promise.resolve();

  constructor(api) {
    this.url = `${api}/drafts`;
  }

  async load(dir) {
    this.#storageKey = `drafts:${dir}`;
    // Nothing is sent meanwhile: a draft that overtook this answer would be neither in it nor unsent.
    const loading = this.#turn.then(() => call("GET", this.url));
    this.#turn = loading.catch(() => {});
    const stored = await loading;
    this.#unsent = { ...preferences.get(this.#storageKey, {}), ...this.#unsent };
    this.all = { ...stored, ...this.#unsent };
    this.send();
  }

  // set takes { text, version }, or null once that has been saved or given up.
  set(key, draft) {
    if (!draft && !this.all[key]) return;
    this.all[key] = this.#unsent[key] = draft;
    this.#store((stored) => (stored[key] = draft));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), draft ? 200 : 0);
  }

  send() {
    this.#turn = this.#turn.then(async () => {
      const sending = { ...this.#unsent };
      if (!Object.keys(sending).length) return;
      try {
        await call("PATCH", this.url, sending);
      } catch {
        return; // they are sent again with the next change, or by the next page
      }
      for (const key of Object.keys(sending).filter((key) => this.#unsent[key] === sending[key])) {
        delete this.#unsent[key];
        this.#store((stored) => delete stored[key]);
      }
    });
  }

  // Other tabs share the storage, so it is read afresh for each change.
  #store(change) {
    const stored = preferences.get(this.#storageKey, {});
    change(stored);
    preferences.set(this.#storageKey, stored);
  }
}
