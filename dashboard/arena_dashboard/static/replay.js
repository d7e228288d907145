// The page of one game. Its address follows the move that is shown.

import { embedded } from "./dom.js";
import { Viewer } from "./viewer.js";

const viewer = new Viewer(document.querySelector(".viewer"));
const query = new URLSearchParams(location.search);
const whole = (key) => (/^\d+$/.test(query.get(key)) ? Number(query.get(key)) : null);
viewer.load(embedded("game"), location.pathname, whole("move"), whole("seat"));

// Browsers limit how often the address may change, and a slider is faster.
let pending;
viewer.onMove = (address) => {
  clearTimeout(pending);
  pending = setTimeout(() => history.replaceState(null, "", address), 300);
};
