// Keeps a page current: fetches it again as often as its <main> asks, and swaps in what has changed.
// A page with charts or a card table marks the parts to swap with data-live and an id, and keeps the rest.

import { localiseTimes } from "./times.js";

const main = document.querySelector("main");
const marked = [...main.querySelectorAll("[data-live]")];
const parts = marked.length ? marked : [main];
// A form's token and key differ in every answer, which is no news.
const content = (element) => element.innerHTML.replace(/name="(csrf_token|form_key)" value="[^"]*"/g, "");
const shown = new Map(parts.map((part) => [part, content(part)]));
localiseTimes(main);

// The language is remembered by now. Left in the address, it would undo a later switch in another tab.
const address = new URL(location.href);
if (address.searchParams.has("lang")) {
  address.searchParams.delete("lang");
  history.replaceState(null, "", address);
}

function isChanged(field) {
  return field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

// Nothing is swapped under someone who is filling in a form, or reading why it was refused.
function isInUse(part) {
  return [...part.querySelectorAll("input, textarea")].some(isChanged) || part.querySelector("form:focus-within, details[open], [data-refusal]");
}

// The reader keeps their place: the focused element, and how far a wide table is scrolled.
function swap(part, fresh) {
  shown.set(part, content(fresh));
  const stops = () => [...part.querySelectorAll("a, [tabindex]")];
  const focused = stops().indexOf(document.activeElement);
  const offsets = stops().map((element) => element.scrollLeft);
  part.replaceChildren(...fresh.childNodes);
  localiseTimes(part);
  stops().forEach((element, index) => (element.scrollLeft = offsets[index] ?? 0));
  stops()[focused]?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (parts.some(isInUse)) return;
  // The language has been switched in another tab. A reload could send a form again.
  if (page.documentElement.lang !== document.documentElement.lang) return;
  // The page has other parts now, such as a first chart, which cannot be swapped in.
  if (page.querySelector("main").dataset.shape !== main.dataset.shape && !isInUse(main)) return location.replace(location.href.split("#")[0]);
  main.dataset.refreshSeconds = page.querySelector("main").dataset.refreshSeconds;
  for (const part of parts) {
    const fresh = page.getElementById(part.id);
    if (fresh && content(fresh) !== shown.get(part)) swap(part, fresh);
  }
}

while (Number(main.dataset.refreshSeconds)) {
  await new Promise((resolve) => setTimeout(resolve, 1000 * main.dataset.refreshSeconds));
  // A failure means that the arena is restarting, and the next round tries again.
  if (!document.hidden) await refresh().catch(() => {});
}
