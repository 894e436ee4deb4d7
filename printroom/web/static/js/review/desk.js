// What a reviewer has in hand for one label. The selection and what can be undone outlast leaving and reloading.

import { redraw } from "../data.js";
import { judge, undo } from "../deciding.js";
import { counted, toast } from "../dom.js";
import { recall, store } from "../storage.js";

const STEADY = 6; // cards after the one in hand that new suggestions leave in place
const desks = new Map();
let writes = Promise.resolve(); // one at a time, so that an undo never overtakes what it undoes

export const deskOf = (label) => desks.get(label) ?? desks.set(label, new Desk(label)).get(label);

class Desk {
  cards = [];
  current = null;
  #decided = new Set();
  #taken = new Map(); // by batch, the cards that it took away
  #own = new Set();

  constructor(label) {
    const { selected = [], undoable = [] } = recall("sessionStorage", `review ${label}`) ?? {};
    Object.assign(this, { label, selected: new Set(selected), undoable });
  }

  get ids() {
    return this.cards.map(({ work }) => work.id);
  }

  keep() {
    store("sessionStorage", `review ${this.label}`, { selected: [...this.selected], undoable: this.undoable });
  }

  /** Takes in the latest suggestions, but changes the cards in hand only where a colleague has decided them. */
  update(question, suggestions, events) {
    if (question !== this.question) Object.assign(this, { question, cards: [], current: null });
    const fresh = new Map(suggestions.map((one) => [one.work.id, one]));
    const others = events.filter((event) => event.label === this.label && event.state === "active" && !this.#own.has(event.batch));
    const gone = new Set(others.flatMap((event) => event.ids).filter((id) => !fresh.has(id)));
    const at = this.ids.indexOf(this.current);
    const reach = at < 0 ? -1 : at + STEADY;
    const held = this.cards.filter(({ work }, place) => (place <= reach || this.selected.has(work.id)) && !gone.has(work.id));
    const placed = new Set(held.map(({ work }) => work.id));
    const rest = [...fresh.values()].filter(({ work }) => !placed.has(work.id) && !this.#decided.has(work.id));
    const isSame = held.length + rest.length === this.cards.length && this.cards.every(({ work }) => placed.has(work.id) || fresh.has(work.id));
    if (!isSame || !this.selected.size) this.cards = [...held, ...rest];
    gone.forEach((id) => this.selected.delete(id));
    if (!this.ids.includes(this.current)) this.current = this.ids[Math.max(at, 0)] ?? this.ids.at(-1);
  }

  decide(verdict) {
    const selected = this.cards.filter(({ work }) => this.selected.has(work.id));
    const chosen = selected.length ? selected : this.cards.filter(({ work }) => work.id === this.current);
    if (!chosen.length) return;
    const [ids, at] = [chosen.map(({ work }) => work.id), this.cards.indexOf(chosen[0])];
    ids.forEach((id) => (this.#decided.add(id), this.selected.delete(id)));
    this.cards = this.cards.filter((card) => !chosen.includes(card));
    this.current = this.ids[at] ?? this.ids.at(-1);
    this.#write(async () => {
      const answer = await judge(this.label, verdict, ids);
      if (!answer) return this.#putBack(chosen);
      this.undoable.push(answer.batches[0]);
      this.#own.add(answer.batches[0]);
      this.#taken.set(answer.batches[0], chosen);
      toast(`${verdict === "confirm" ? "Confirmed" : "Rejected"} ${counted(ids.length, "work")}.`);
    });
  }

  undo() {
    this.#write(async () => {
      const batch = this.undoable.pop();
      if (!batch) return toast("There is nothing to undo here.");
      this.#own.add(batch);
      if (await undo([batch])) this.#putBack(this.#taken.get(batch) ?? []);
    });
  }

  #putBack(cards) {
    const ids = cards.map(({ work }) => work.id);
    ids.forEach((id) => this.#decided.delete(id));
    this.cards = [...cards, ...this.cards.filter(({ work }) => !ids.includes(work.id))];
    this.current = ids[0] ?? this.current;
  }

  #write(job) {
    writes = writes.then(job).then(redraw);
    redraw();
  }
}
