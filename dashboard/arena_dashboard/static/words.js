// Puts the scripts' text into the language of the page, which carries the translations that they need.

const WORDS = new Map(Object.entries(JSON.parse(document.getElementById("words")?.textContent ?? "{}")));

// Call it with a literal, as in _("Lay {cards}", { cards }), since the catalogues are collected from the source.
export const _ = (text, values = {}) => (WORDS.get(text) ?? text).replace(/{(\w+)}/g, (whole, name) => values[name]);

// The page's language, in the reader's own regional form if they have one.
const { lang } = document.documentElement;
export const LOCALE = navigator.languages.find((tag) => tag.startsWith(`${lang}-`) && /^[a-z]+-[A-Z]{2}$/.test(tag)) ?? lang;
