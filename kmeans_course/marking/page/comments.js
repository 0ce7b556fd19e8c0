// Each line of a comment can be used again. A question's six most used keep a key each.

const COMMENT_KEYS = [..."qwerty"];
const REMEMBERED = { lines: 200, length: 1000 }; // unsent marks need the browser's storage more
const linesOf = (comment) =>
  comment
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

const bank = {
  lines: new Map(),
  keyed: new Map(), // by cell, the line under each key

  // On coming to a card, so that no key changes its meaning while the marker is on it.
  gather() {
    const { cell } = pile.card;
    this.lines = new Map();
    for (const { mark } of pile.all.filter((card) => card.cell === cell && card.mark.done)) {
      const lines = linesOf(mark.comment);
      for (const text of lines) {
        const line = this.lines.get(text) ?? { text, uses: 0, adjustment: null };
        // A comment brings an adjustment along if it has always stood alone with that one.
        if (lines.length === 1) {
          line.adjustment = [null, mark.adjustment].includes(line.adjustment) ? mark.adjustment : 0;
        }
        line.uses += 1;
        this.lines.set(text, line);
      }
    }
    const old = this.keyed.get(cell) ?? storage.get(`keys/${cell}`) ?? COMMENT_KEYS.map(() => null);
    const merit = (line) => line.uses + (old.includes(line.text) ? 0.5 : 0);
    const best = [...this.lines.values()].sort((a, b) => merit(b) - merit(a));
    const wanted = best.slice(0, COMMENT_KEYS.length).map((line) => line.text);
    const fresh = wanted.filter((text) => !old.includes(text));
    this.keyed.set(
      cell,
      old.map((text) => (wanted.includes(text) ? text : (fresh.shift() ?? null))),
    );
    storage.set(`keys/${cell}`, this.keyed.get(cell));
  },

  under(key) {
    return this.lines.get(this.keyed.get(pile.card.cell)[COMMENT_KEYS.indexOf(key)]);
  },

  // For this marker's other questions, where only the words apply and not the adjustment.
  remember(comment) {
    const lines = linesOf(comment).filter((text) => text.length <= REMEMBERED.length);
    const latestFirst = new Set([...lines, ...(storage.get("comments") ?? [])]);
    if (lines.length) storage.set("comments", [...latestFirst].slice(0, REMEMBERED.lines));
  },

  // The lines that hold every word of the one being typed, this question's first.
  matching(comment) {
    const typed = comment.split("\n").at(-1).trim();
    const words = typed.toLowerCase().split(/\s+/);
    const fits = (line) => words.every((word) => line.text.toLowerCase().includes(word));
    const others = (storage.get("comments") ?? []).filter((text) => !this.lines.has(text));
    const known = [...this.lines.values(), ...others.map((text) => ({ text, uses: 0 }))];
    const found = typed && !known.some((line) => line.text === typed) ? known.filter(fits) : [];
    return found.sort((a, b) => b.uses - a.uses).slice(0, COMMENT_KEYS.length);
  },

  toggled(mark, line, comment = mark.comment) {
    const lines = comment.split("\n");
    const others = lines.filter((text) => text.trim() !== line.text);
    const sign = others.length < lines.length ? -1 : 1;
    return {
      comment: (sign < 0 ? others : [comment.trim(), line.text]).join("\n").trim(),
      adjustment: Number((mark.adjustment + sign * (line.adjustment ?? 0)).toFixed(6)),
    };
  },
};
