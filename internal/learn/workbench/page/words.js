// The page's texts are the area "page" of labctl's message catalogue.
const texts = await (await fetch("api/words")).json();

export const language = () => document.documentElement.lang;

// t words a message, and fills in its «.Values».
export function t(id, values = {}) {
  const words = texts[language()] ?? texts.en;
  const text = (values.Count === 1 && words[`${id}_one`]) || words[id];
  return text.replace(/«\.(\w+)»/g, (_, name) => values[name]);
}
