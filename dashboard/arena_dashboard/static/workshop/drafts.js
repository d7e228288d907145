// Keeps what is typed: in the browser at once, and in the arena soon after. The browser's copy goes when that is done.
// A text has a `language` and a `source`, and once it is saved, the `draft` and the `revision` that it was saved as.

import { post } from "./requests.js";

const PAUSE_MS = 1000;
// A whole class types at once.
const BETWEEN_SAVES_MS = 5000;
const RETRY_MS = 3000;
const OF_A_VISITOR = "workshop/visitor/";

// crypto.randomUUID needs HTTPS.
const randomId = () => [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("");
const fieldsOf = ({ language, source, draft, revision, window, edits }) => ({ language, source, draft, revision, window, edits });

export class Drafts {
  // The state is "saved", "saving", "in-browser", "nowhere", or the kind of a request's error.
  onState = () => {};
  onFork = () => {};
  #prefix;
  #unsaved = new Set();
  #timer = null;
  #saving = false;
  #savedAt = -Infinity;
  #browserKeepsAll = true;

  constructor(account, contest) {
    this.#prefix = account ? `workshop/${account}/${contest}/` : OF_A_VISITOR;
    for (const key of storedKeys().filter((name) => name.startsWith(this.#prefix) || name.startsWith(OF_A_VISITOR))) {
      this.#unsaved.add({ ...JSON.parse(localStorage.getItem(key)), key });
    }
    addEventListener("online", () => this.save());
    document.addEventListener("visibilitychange", () => document.hidden && this.save());
    addEventListener("beforeunload", (event) => this.#unsaved.size && !this.#browserKeepsAll && event.preventDefault());
  }

  // Returns the newest text that has not reached the arena, in any language or in one.
  newestUnsaved(language) {
    return [...this.#unsaved].filter((text) => text.language === (language ?? text.language)).sort((a, b) => b.changedAt - a.changedAt)[0];
  }

  change(text, source) {
    // A text that was found in the browser's storage may still be open in the window that it came from.
    if (!text.isTypedHere) Object.assign(text, { isTypedHere: true, window: randomId(), edits: 0 });
    Object.assign(text, { source, edits: text.edits + 1, changedAt: Date.now(), refused: false });
    this.#unsaved.add(text);
    this.#keepInBrowser(text);
    if (this.#prefix === OF_A_VISITOR) return this.onState(this.#browserKeepsAll ? "in-browser" : "nowhere");
    if (this.#timer === null) this.onState("saving");
    this.#saveIn(Math.max(PAUSE_MS, this.#savedAt + BETWEEN_SAVES_MS - performance.now()));
  }

  async save() {
    if (this.#saving || !this.#unsaved.size) return;
    if (this.#prefix === OF_A_VISITOR) return this.onState("in-browser");
    clearTimeout(this.#timer);
    [this.#timer, this.#saving] = [null, true];
    try {
      for (const text of [...this.#unsaved].filter(({ refused }) => !refused).sort((a, b) => a.changedAt - b.changedAt)) await this.#send(text);
      this.#savedAt = performance.now();
      if (!this.#unsaved.size) this.onState("saved");
    } catch (error) {
      this.onState(this.#browserKeepsAll || error.kind === "refused" ? error.kind : "nowhere", error.message);
    }
    this.#saving = false;
    if ([...this.#unsaved].some(({ refused }) => !refused)) this.#saveIn(RETRY_MS);
  }

  #saveIn(milliseconds) {
    this.#timer ??= setTimeout(() => {
      this.#timer = null;
      this.save();
    }, milliseconds);
  }

  async #send(text) {
    const sent = fieldsOf(text);
    const saved = await post("drafts", sent).catch((error) => {
      text.refused = error.kind === "refused" && sent.source === text.source;
      throw error;
    });
    Object.assign(text, { draft: saved.draft, revision: saved.revision });
    if (saved.beside) this.onFork(text, saved.beside);
    if (text.source !== sent.source) return this.#keepInBrowser(text);
    this.#unsaved.delete(text);
    this.#dropCopy(text);
  }

  // Each change gets a new key, since another tab may have begun from the same copy.
  #keepInBrowser(text) {
    const key = `${this.#prefix}${randomId()}`;
    try {
      localStorage.setItem(key, JSON.stringify({ ...fieldsOf(text), changedAt: text.changedAt }));
      this.#dropCopy(text);
      [text.key, this.#browserKeepsAll] = [key, true];
    } catch {
      this.#browserKeepsAll = false; // Its storage is full or switched off.
    }
  }

  #dropCopy(text) {
    if (text.key) localStorage.removeItem(text.key);
    text.key = null;
  }
}

function storedKeys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}
