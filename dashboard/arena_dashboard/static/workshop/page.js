// The workshop's page: its buttons, its tabs, and the text that is open.

import { element, embedded } from "../dom.js";
import { drawTable } from "../table.js";
import { localiseTimes } from "../times.js";
import { _ } from "../words.js";
import { Drafts } from "./drafts.js";
import { Editor, showDifferences } from "./editor.js";
import { address, get, nodesOf } from "./requests.js";
import { apology, ask, playTrial, showGame, showGameOf, submit } from "./results.js";

const SAVING = {
  saved: _("Saved"),
  saving: _("Saving…"),
  "in-browser": _("Kept in this browser"),
  "logged-out": _("Kept in this browser"),
  unreachable: _("Kept in this browser, until the arena can be reached"),
  nowhere: _("Not saved: this browser cannot keep it. Do not close this page."),
};
const data = embedded("workshop");
const part = (id) => document.getElementById(id);
const tabs = [...document.querySelectorAll("[role=tab]")];
const drafts = new Drafts(data.account, data.slug);
const editor = new Editor(part("editor"), data.completions, run);
let text;

function open(opened) {
  text = opened;
  editor.open(text);
  part("language").value = text.language;
  part("forked").hidden = true;
  markTheOpenDraft();
}

function markTheOpenDraft() {
  for (const tag of document.querySelectorAll("[data-draft]")) tag.hidden = tag.dataset.draft !== String(text.draft);
}

function showTab(name) {
  for (const tab of tabs) {
    const chosen = tab.id === `tab-${name}`;
    Object.assign(tab, { ariaSelected: String(chosen), tabIndex: chosen ? 0 : -1 });
    const panel = part(tab.getAttribute("aria-controls"));
    // The focus must not be lost with the button that was pressed.
    if (!chosen && panel.contains(document.activeElement)) queueMicrotask(() => part(name).focus());
    panel.hidden = !chosen;
  }
  if (name === "texts" && data.account) reporting(part("own-texts"), listTexts());
}

async function listTexts() {
  await drafts.save();
  part("own-texts").replaceChildren(...nodesOf((await get(address("texts"))).html));
  localiseTimes(part("own-texts"));
  markTheOpenDraft();
}

// Shows why `work` has failed at the top of `place`.
function reporting(place, work) {
  place.querySelector(":scope > .notice.bad:not(.fault)")?.remove();
  work.catch((error) => place.prepend(apology(error)));
}

// Calls `action` with the text, unless that is a visitor's, and marks the lines at which it has failed.
async function withTheText(action) {
  showTab("result");
  if (action !== ask) document.querySelector(".beside").scrollIntoView({ block: "start" });
  if (!data.account) {
    part("needs-account").hidden = false;
    return part("needs-account").querySelector("a").focus();
  }
  drafts.save();
  const [sent, { language, source }] = [text, text];
  const trial = await action({ language, source });
  if (trial?.marked_lines && text === sent && text.source === source) editor.mark(trial.marked_lines);
  if (trial?.step_won) lessonOf(trial.step_won).querySelector(".tag").hidden = false;
}

function play(path, more) {
  const [rules, players] = part("game")?.value.split(" ") ?? [];
  return withTheText((fields) => playTrial(path, { ...fields, rules, players, ...more }));
}

function run() {
  play("runs", { opponent: part("opponent").value });
}

const lessonOf = (step) => document.querySelector(`.lesson[data-step="${step}"]`);

function goToLesson(step) {
  showTab("steps");
  lessonOf(step).open = true;
  queueMicrotask(() => lessonOf(step).querySelector("summary").focus());
}

function addLines(lesson) {
  const code = `# Step ${lesson.dataset.number}\n${lesson.querySelector("pre").textContent}`;
  const fits = text.language === "python" && editor.insertAbove(/^\s+return points\b/, code);
  lesson.querySelector("[role=status]")?.remove();
  const message = fits ? _("The lines are in your bot. Run it, and see what has changed.") : _("Your text has no such line, so put the idea in by hand.");
  lesson.append(Object.assign(element("p", "quiet small-print", message), { role: "status" }));
}

async function compareWithTheEditor(others) {
  const sides = await Promise.all(others.map(async ({ url, name }) => ({ ...(await get(url)), name })));
  await showDifferences(part("differences"), [...sides, { ...text, name: _("The editor") }].slice(0, 2));
}

async function compareTicked() {
  // The list has the newest first, and the older belongs on the left.
  const ticked = [...part("own-texts").querySelectorAll(":checked")].reverse();
  if (![1, 2].includes(ticked.length)) throw new Error(_("one or two texts must be ticked"));
  await compareWithTheEditor(ticked.map((box) => ({ url: box.value, name: box.ariaLabel })));
}

const ACTIONS = {
  attempt: (step) => play("steps", { opponent: step }),
  add: (unused, button) => addLines(button.closest(".lesson")),
  lesson: goToLesson,
  line: (line) => editor.goTo(Number(line)),
  game: (unused, button) => reporting(part("outcome"), showGameOf(button, part("outcome").dataset.trial).then(() => part("replay").scrollIntoView({ block: "nearest" }))),
  open: (url) => reporting(part("own-texts"), drafts.save().then(() => get(url)).then(open)),
  compare: () => reporting(part("own-texts"), compareTicked()),
};

document.querySelector(".beside").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (tabs.includes(button)) showTab(button.getAttribute("aria-controls"));
  for (const [key, value] of Object.entries(button?.dataset ?? {})) ACTIONS[key]?.(value, button);
});
document.querySelector("[role=tablist]").addEventListener("keydown", ({ key, target }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const next = step && tabs.at((tabs.indexOf(target) + step) % tabs.length);
  next?.focus();
  next?.click();
});
part("run").addEventListener("click", run);
part("compare").addEventListener("click", () => play("comparisons", { name: part("bot-name").value }));
part("submit").addEventListener("click", () => withTheText((fields) => submit({ ...fields, name: part("bot-name").value })));
part("ask").addEventListener("click", () => withTheText(ask));
part("language").addEventListener("change", async ({ target: { value: language } }) => {
  try {
    open(drafts.newestUnsaved(language) ?? (await get(address(`languages/${language}`))));
  } catch (error) {
    part("language").value = text.language;
    part("saving").textContent = apology(error).textContent;
  }
});
for (const lesson of document.querySelectorAll(".lesson")) {
  const { step } = lesson.dataset;
  lesson.addEventListener("toggle", () => lesson.open && (part("opponent").value = step));
  const { frame, names, better } = data.positions[step] ?? {};
  if (frame) drawTable(lesson.querySelector(".felt"), frame, { names, viewer: 0, advice: { label: _("better"), move: better } });
}

editor.onChange = (source) => drafts.change(text, source);
drafts.onState = (state, why) => {
  part("saving").textContent = SAVING[state] ?? _("Not saved, because {why}.", { why });
  part("saving").className = ["nowhere", "refused"].includes(state) ? "warning" : "";
  if (state !== "saving") part("logged-out").hidden = state !== "logged-out";
};
drafts.onFork = (forked, draft) => {
  if (forked !== text) return;
  part("forked").hidden = false;
  part("forked").querySelector("button").onclick = () => compareWithTheEditor([{ url: address(`drafts/${draft}`), name: _("The other window") }]);
};
open(drafts.newestUnsaved() ?? data.text);
drafts.save();
showTab(data.replay ? "result" : "steps");
if (data.replay) {
  part("outcome").replaceChildren();
  reporting(part("outcome"), showGame(data.replay.url, data.replay.game, data.replay.move));
}
