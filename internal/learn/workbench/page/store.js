// The page's models are plain objects. Whoever changes one calls redraw, and the whole page is drawn anew.
let draw = () => {};
export const redraw = () => draw();
export const onRedraw = (callback) => (draw = callback);

export const page = { error: "", note: "", question: null };

let noteTimer;

// tell shows, for a while, something that the page has done with the learner's text.
export function tell(note) {
  page.note = note;
  clearTimeout(noteTimer);
  if (note) noteTimer = setTimeout(() => tell(""), 12_000);
  redraw();
}

const otherTabs = new BroadcastChannel("language");
otherTabs.onmessage = ({ data }) => showLanguage(data);

export function showLanguage(lang) {
  document.documentElement.lang = lang;
  redraw();
}

export function shareLanguage(lang) {
  showLanguage(lang);
  otherTabs.postMessage(lang);
}

// attempt runs something that the learner asked for, and shows why it failed.
export async function attempt(action) {
  try {
    page.error = "";
    return await action();
  } catch (error) {
    page.error = error.message;
  } finally {
    redraw();
  }
}

// ask shows a dialog. It gives the text that was typed (true if there is no field), or null if declined.
export function ask(question) {
  return new Promise((resolve) => {
    page.question = {
      ...question,
      settle(answer) {
        page.question = null;
        redraw();
        resolve(answer);
      },
    };
    redraw();
  });
}

// The browser keeps preferences, and drafts until the server has them. Work is only ever in the folder.
export const preferences = {
  get(key, otherwise) {
    try {
      return JSON.parse(localStorage.getItem(key)) ?? otherwise;
    } catch {
      return otherwise;
    }
  },
  set(key, value) {
    try {
      localStorage.setItem(key, JSON.stringify(value));
    } catch {
      // Storage is switched off or full: the preference lasts until the page is closed.
    }
  },
};
