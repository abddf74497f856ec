import { japanese } from "./words.ja.js";

export const language = () => document.documentElement.lang;

// t translates a text, and fills its {0}, {1}... with the values.
export function t(text, ...values) {
  const translated = language() === "ja" && Object.hasOwn(japanese, text) ? japanese[text] : text;
  return translated.replace(/\{(\d)\}/g, (_, index) => values[index]);
}
