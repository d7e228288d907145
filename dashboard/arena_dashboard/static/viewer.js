// Steps through a recorded game.

import { chanceChart, scoreChart } from "./charts.js";
import { element } from "./dom.js";
import { MARKS, balance, markInWords, verdict } from "./review.js";
import { drawTable, narration, result } from "./table.js";
import { _ } from "./words.js";

const STEP_MS = 1100;
const KEYS = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last", " ": "play" };
const SMALLEST_FIT = 0.5;

export class Viewer {
  onMove = () => {};
  #parts;
  #game;
  #names;
  #address;
  #mark = () => {};
  #markChance = () => {};
  #review = null;
  #timer = null;
  #move = 0;
  #seat = null;
  #fit = 1;

  // Keys steer the game wherever they are pressed inside `keyboard`. The charts and the list of moves may be missing.
  constructor(root, keyboard = document) {
    const part = (selector) => root.querySelector(selector);
    this.#parts = {
      root, felt: part(".felt"), slider: part("[type=range]"), counter: part(".counter"), seats: part("select"), log: part(".log"),
      commentary: part(".commentary"), canvas: part(".scores"), link: part(".permalink"), play: part("[data-go=play]"),
      chances: part(".chances"), opinion: part(".verdict p"), nextMistake: part("[data-go=mistake]"),
    };
    const { slider, seats, log } = this.#parts;
    root.querySelectorAll("[data-go]").forEach((control) => control.addEventListener("click", () => this.#go(control.dataset.go)));
    slider.addEventListener("input", () => this.#seek(Number(slider.value)));
    log?.addEventListener("click", ({ target }) => {
      // A mark leads to the position before its move, where the better one can be shown.
      if (target.closest("li")) this.#seek(target.closest("li").value - Number(target.matches(".mark")));
    });
    seats.addEventListener("change", () => this.#watchFrom(seats.value === "" ? null : Number(seats.value)));
    keyboard.addEventListener("keydown", (event) => {
      // The list of seats keeps the keys up and down, and Space opens it.
      const ownKey = event.target.matches("input") || (event.key === " " && event.target.matches("button, select"));
      if (!this.#game || !KEYS[event.key] || ownKey || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.#go(KEYS[event.key]);
    });
    addEventListener("resize", () => this.#game && this.#shrinkToFit(1));
  }

  load(game, address, move = 0, seat = null) {
    const { slider, seats, canvas } = this.#parts;
    [this.#game, this.#address, this.#names] = [game, address, game.bots.map(({ bot }) => bot)];
    [this.#move, this.#fit, this.#review] = [move, 1, null];
    this.#parts.opinion?.replaceChildren();
    slider.max = game.frames.length - 1;
    const label = (name, number) => (number === game.own_seat ? _("As you saw it") : _("As {name} saw it", { name }));
    seats.replaceChildren(new Option(_("All cards open"), ""), ...this.#names.map((name, number) => new Option(label(name, number), number)));
    this.#parts.felt.replaceChildren();
    if (canvas) this.#mark = scoreChart(canvas, game.frames, this.#names, (wanted) => this.#seek(wanted));
    this.#watchFrom(this.#names[seat] ? seat : null);
  }

  // `review` is null if it could not be fetched.
  showReview(review) {
    this.#review = review;
    if (review) this.#watchFrom(this.#seat);
    else this.#parts.opinion.textContent = _("The review could not be fetched. Reload the page in a minute.");
  }

  play(on = true) {
    clearInterval(this.#timer);
    this.#timer = on ? setInterval(() => this.#tick(), STEP_MS) : null;
    this.#parts.play.textContent = on ? _("Pause") : _("Play");
    // A screen reader could not keep up.
    this.#parts.commentary.ariaLive = on ? "off" : "polite";
  }

  get move() {
    return this.#move;
  }

  get frame() {
    return this.#game.frames[this.#move];
  }

  // While one seat's cards are shown, this goes on to its next decision, or else back to its last.
  goToOwnDecision() {
    const own = [...this.#game.frames.keys()].filter((move) => this.#game.frames[move].to_move === this.#seat);
    this.#seek(this.#seat === null ? this.#move : (own.find((move) => move >= this.#move) ?? own.at(-1) ?? this.#move));
  }

  // `advice` is a move for the seat to move, with a label.
  pointOut(advice) {
    drawTable(this.#parts.felt, this.frame, { names: this.#names, viewer: this.#seat, duel: this.#game.rules === "duel", advice });
  }

  get #last() {
    return this.#game.frames.length - 1;
  }

  // The review of another seat's move would give its hand away.
  get #reviewed() {
    return this.#review?.moves.filter(({ seat }) => this.#seat === null || seat === this.#seat) ?? [];
  }

  #tick() {
    if (document.hidden) return;
    this.#show(this.#move + 1);
    if (this.#move === this.#last) this.play(false);
  }

  #go(where) {
    if (where === "mistake") {
      const marked = this.#reviewed.filter(({ mark }) => mark);
      return this.#seek((marked.find(({ move }) => move > this.#move) ?? marked[0]).move);
    }
    if (where !== "play") return this.#seek({ first: 0, back: this.#move - 1, next: this.#move + 1, last: this.#last }[where]);
    if (this.#move === this.#last) this.#show(0);
    this.play(!this.#timer);
  }

  #seek(move) {
    this.play(false);
    this.#show(move);
  }

  #watchFrom(seat) {
    this.#seat = seat;
    this.#parts.seats.value = seat ?? "";
    const items = this.#game.frames.map((frame, value) => Object.assign(element("li", "", ...this.#told(frame)), { value }));
    this.#parts.log?.replaceChildren(...items);
    if (this.#review) {
      const marked = this.#reviewed.filter(({ mark }) => mark);
      for (const { move, mark } of marked) {
        items[move + 1].prepend(Object.assign(element("span", `mark ${mark}`, MARKS[mark]), { role: "img", ariaLabel: markInWords(mark), title: markInWords(mark) }));
      }
      this.#parts.nextMistake.disabled = !marked.length;
      if (this.#parts.chances) this.#markChance = chanceChart(this.#parts.chances, this.#reviewed, this.#last, this.#names, (wanted) => this.#seek(wanted));
    }
    this.#show(this.#move);
  }

  #knows(frame) {
    return this.#seat === null || this.#seat === frame.mover;
  }

  #told(frame) {
    const fault = frame.fault && _("{name} forfeits ({kind}), and a stand-in plays on.", { name: this.#names[frame.mover], kind: frame.fault.kind });
    return [fault ? `${fault} ` : "", ...narration(frame, this.#knows(frame) ? frame.lines : frame.public_lines)];
  }

  #giveVerdict(reviewed) {
    const { opinion } = this.#parts;
    opinion.parentElement.dataset.mark = reviewed?.mark ?? "";
    if (this.#move < this.#last) {
      opinion.textContent = reviewed ? verdict(this.#names[reviewed.seat], this.#names.length, reviewed) : _("Another seat or the stand-in is to move.");
      return;
    }
    const shown = (parts, seat) => parts && (this.#seat ?? seat) === seat && element("span", "", balance(this.#names[seat], parts));
    opinion.replaceChildren(...this.#review.seats.map(shown).filter(Boolean));
  }

  #show(wanted) {
    const { slider, counter, commentary, log, link } = this.#parts;
    const move = (this.#move = Math.min(Math.max(wanted || 0, 0), this.#last));
    const frame = this.#game.frames[move];
    const reviewed = this.#reviewed.find((candidate) => candidate.move === move);
    this.pointOut(reviewed?.loss >= 0.01 ? { label: _("better"), move: reviewed.best } : null);
    if (this.#review) this.#giveVerdict(reviewed);
    slider.value = move;
    counter.textContent = _("{move} of {last}", { move, last: this.#last });

    const words = this.#knows(frame) && [frame.fault?.reason, frame.fault?.output, frame.note && _("Note: {note}", frame), frame.output];
    commentary.replaceChildren(
      ...this.#told(frame),
      ...[...(words || []), frame.last_output && _("Printed before the error: {last_output}", frame)].filter(Boolean).map((text) => element("span", "own-words", text)),
      move === this.#last && this.#game.record.places ? element("strong", "result", result(this.#names, this.#game.record, frame)) : "",
    );
    this.#shrinkToFit(this.#fit);
    const address = `${this.#address}?${new URLSearchParams({ move, ...(this.#seat === null ? {} : { seat: this.#seat }) })}`;
    if (log) {
      log.querySelector("[aria-current]")?.removeAttribute("aria-current");
      log.children[move].ariaCurrent = "step";
      log.scrollTop = log.children[move].offsetTop - log.clientHeight / 2;
      link.href = address;
    }
    this.#mark(move);
    this.#markChance(move);
    this.onMove(address, move === this.#last);
  }

  // Within one game the cards never grow again, so that the table does not jitter.
  #shrinkToFit(largest) {
    const { root, felt } = this.#parts;
    if (!root.matches(".fitted")) return;
    felt.style.setProperty("--fit", (this.#fit = largest));
    while (felt.scrollHeight > felt.clientHeight && this.#fit > SMALLEST_FIT) felt.style.setProperty("--fit", (this.#fit -= 0.04));
  }
}
