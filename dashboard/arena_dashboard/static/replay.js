// The page of one game. Its address follows the move that is shown.

import { embedded } from "./dom.js";
import { Viewer } from "./viewer.js";

const root = document.querySelector(".viewer");
const viewer = new Viewer(root);
const game = embedded("game");
const query = new URLSearchParams(location.search);
const whole = (key) => (/^\d+$/.test(query.get(key)) ? Number(query.get(key)) : null);
viewer.load(game, location.pathname, whole("move"), query.has("move") ? whole("seat") : (whole("seat") ?? game.seat));

// Browsers limit how often the address may change, and a slider is faster.
let pending;
viewer.onMove = (address) => {
  for (const link of document.querySelectorAll("header a[hreflang]")) {
    const language = new URLSearchParams(link.search).get("lang");
    link.search = `${address.split("?")[1]}${language ? `&lang=${language}` : ""}`;
  }
  for (const link of document.querySelectorAll("a.ask")) {
    link.search = new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(link.search)), move: viewer.move });
  }
  clearTimeout(pending);
  pending = setTimeout(() => history.replaceState(null, "", address), 300);
};

// The review comes after the page, which therefore does not wait for it.
if (game.review) {
  viewer.showReview(game.review);
} else if (root.dataset.reviewUrl) {
  const response = await fetch(root.dataset.reviewUrl).catch(() => null);
  viewer.showReview(response?.ok ? await response.json() : null);
}
