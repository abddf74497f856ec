// The page's models are plain objects. Whoever changes one calls redraw, and the whole page is drawn anew.
let draw = () => {};
export const redraw = () => draw();
export const onRedraw = (callback) => (draw = callback);

export const page = { error: "", question: null };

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

// Preferences are all that the browser keeps. Work is only ever in the folder.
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
