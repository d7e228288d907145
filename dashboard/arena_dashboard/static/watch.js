// Plays the latest games one after another: the newest that has not been shown, or else the one shown longest ago.

import { Viewer } from "./viewer.js";
import { _ } from "./words.js";

const BETWEEN_GAMES_MS = 5000;
const root = document.querySelector(".viewer");
const onTheFrontPage = Boolean(root.closest(".front"));
// There, the keys must go on scrolling the page, and nobody has asked for motion.
const viewer = new Viewer(root, onTheFrontPage ? root : document);
const standsStill = onTheFrontPage && matchMedia("(prefers-reduced-motion: reduce)").matches;
let shown = [];
let next;

async function get(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

function goOnSoon() {
  clearTimeout(next);
  next = setTimeout(another, BETWEEN_GAMES_MS);
}

async function another() {
  clearTimeout(next);
  try {
    const recent = (await get(root.dataset.gamesUrl)).games.map((game) => `/games/${game.table}/${game.deal}/${game.rotation}`);
    if (!recent.length) return goOnSoon();
    shown = shown.filter((address) => recent.includes(address));
    const address = recent.find((candidate) => !shown.includes(candidate)) ?? shown.shift();
    const game = await get(`${address}/frames`);
    shown.push(address);
    document.getElementById("players").textContent = game.bots.map(({ bot }) => bot).reduce((first, second) => _("{first} v {second}", { first, second }));
    document.getElementById("about")?.replaceChildren(_("{pool} · one of the latest games", { pool: game.title }));
    viewer.load(game, address);
    viewer.play(!standsStill);
  } catch {
    // The arena may be restarting.
    goOnSoon();
  }
}

viewer.onMove = (address, isLast) => (isLast ? goOnSoon() : clearTimeout(next));
document.getElementById("another")?.addEventListener("click", another);
await another();
