// Follows a trial or a submission, and shows what came of it.

import { element, pause } from "../dom.js";
import { localiseTimes } from "../times.js";
import { Viewer } from "../viewer.js";
import { _ } from "../words.js";
import { get, nodesOf, post } from "./requests.js";

// No game is over sooner.
const FIRST_LOOK_MS = 400;
const SECOND_LOOK_MS = 150;
const LATEST_LOOK_MS = 1500;
const [outcome, replay, habits, reply, askButton] = ["outcome", "replay", "habits", "reply", "ask"].map((id) => document.getElementById(id));
const viewer = new Viewer(replay.querySelector(".viewer"), replay);

// What is being followed, and the game on the table. An answer that comes after its successor is dropped.
let following = null;
let onTheTable = null;

export const apology = (error) => element("p", "notice bad", _("That did not work, because {error}.", { error: error.message }));

viewer.onMove = () => {
  askButton.disabled = viewer.frame.to_move === null;
  if (reply.dataset.move !== String(viewer.move)) reply.replaceChildren();
};

// `game` has the fields that name it in a question.
export async function showGame(url, game, move) {
  const wanted = (onTheTable = game);
  const shown = await get(url);
  if (onTheTable !== wanted) return;
  replay.hidden = false;
  reply.replaceChildren();
  viewer.load(shown, "", move ?? shown.frames.findIndex(({ mover }) => mover === shown.seat), shown.seat ?? null);
  if (shown.review) viewer.showReview(shown.review);
}

export function showGameOf(control, trial) {
  const { game, index, move } = control.dataset;
  for (const button of outcome.querySelectorAll(".played button")) button.ariaPressed = String(button.dataset.index === index);
  return showGame(game, { trial, game: index }, move && Number(move));
}

function begin() {
  [onTheTable, replay.hidden] = [null, true];
  viewer.play(false);
  habits.replaceChildren();
}

// Calls `look` until it returns something. It waits for an arena that is restarting, which then plays the trial again.
async function follow(place, start, look) {
  const own = (following = Symbol());
  const show = (...nodes) => following === own && place.replaceChildren(...nodes);
  show(element("p", "quiet", "…"));
  try {
    const { url } = await start();
    await pause(FIRST_LOOK_MS);
    for (let wait = SECOND_LOOK_MS; following === own; wait = Math.min(1.3 * wait, LATEST_LOOK_MS)) {
      const found = await look(url, show).catch((error) => {
        if (error.kind !== "unreachable") throw error;
        show(element("p", "quiet", _("The arena cannot be reached. This goes on when it is back.")));
      });
      if (found) return following === own ? found : null;
      await pause(wait);
    }
  } catch (error) {
    show(apology(error));
  }
  return null;
}

function followTrial(place, path, fields) {
  return follow(place, () => post(path, fields), async (url, show) => {
    const trial = await get(url);
    const nodes = nodesOf(trial.html);
    // A screen reader would otherwise hear the same at every look.
    if (trial.finished || place.textContent !== nodes.map((node) => node.textContent).join("")) show(...nodes);
    return trial.finished && trial;
  });
}

// Returns the finished trial, or null if it was refused or another has begun.
export async function playTrial(path, fields) {
  begin();
  const trial = await followTrial(outcome, path, fields);
  if (!trial) return null;
  outcome.dataset.trial = trial.id;
  habits.append(...outcome.querySelectorAll("[data-habits]"));
  const first = outcome.querySelector("[data-game]");
  if (first) showGameOf(first, trial.id).catch((error) => outcome.append(apology(error)));
  return trial;
}

export async function ask(text) {
  viewer.goToOwnDecision();
  const { move } = viewer;
  reply.dataset.move = move;
  const trial = await followTrial(reply, "questions", { ...text, ...onTheTable, move });
  if (viewer.move !== move) reply.replaceChildren();
  else if (trial?.move) viewer.pointOut({ label: _("your text"), move: trial.move });
  return trial;
}

// The version's own page knows what there is to say, and whether more is to come.
export function submit(fields) {
  begin();
  return follow(outcome, () => post("submissions", fields), async (url, show) => {
    const response = await fetch(url).catch(() => null);
    if (!response?.ok) return false;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const [heading, verdict] = ["h1", "#verdict"].map((selector) => page.querySelector(selector));
    if (!verdict) throw new Error(_("you are logged out"));
    verdict.querySelector(".for-a-terminal")?.remove();
    if (heading.querySelector(".tag.bad")) verdict.append(element("p", "", _("Press Run to see the line and the position.")));
    const nodes = [element("p", "score-line name", ...heading.childNodes), ...verdict.childNodes];
    if (outcome.textContent !== nodes.map((node) => node.textContent).join("")) show(...nodes);
    localiseTimes(outcome);
    await pause(1000 * page.querySelector("main").dataset.refreshSeconds);
    return !Number(page.querySelector("main").dataset.refreshSeconds);
  });
}
