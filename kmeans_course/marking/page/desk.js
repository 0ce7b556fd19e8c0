// Where the page gets its answers: from the server's Desk, or from the shared file itself.

class Refusal extends Error {}

async function askServer(request, parameters) {
  const response = await fetch(`${encodeURIComponent(boot.lab)}/${request}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-XSRFToken": boot.xsrf },
    body: JSON.stringify(parameters),
  });
  if (response.ok) return response.json();
  const said = await response.json().catch(() => ({}));
  if (response.status === 403) throw new Refusal("Jupyter has logged you out. Reload this page.");
  throw new Refusal(said.problem ?? `The server failed (${response.status}). See its terminal.`);
}

const fromKeys = (keys, value) => Object.fromEntries(keys.map((key) => [key, value(key)]));

const sharedDesk = {
  question: ({ name }) => ({ ...shared, cards: shared.cards.filter((card) => card.cell === name) }),
  answers: ({ keys }) => fromKeys(keys, (key) => shared.answers[key]),
  work: ({ keys }) => fromKeys(keys, (key) => shared.work[key].map((n) => shared.blocks[n])),
  overview: () => ({
    ...shared,
    progress: shared.tasks.map(([cell]) => {
      const cards = shared.cards.filter((card) => card.cell === cell).map(withUnsent);
      const count = (test) => cards.filter(test).flatMap((card) => card.students).length;
      const [answers, final] = [count(Boolean), count((card) => card.state === "final")];
      return { cell, answers, final, unmarked: count(isUnmarked), markers: [], lent: {} };
    }),
  }),
};

const ask = async (request, parameters = {}) =>
  shared ? sharedDesk[request](parameters) : askServer(request, parameters);

// One exchange at a time: it delivers the outbox, and brings back what others have done.
const link = {
  problem: "",
  running: null,
  again: false,
  sync() {
    if (shared) return Promise.resolve();
    this.again = true;
    return (this.running ??= this.run().finally(() => {
      this.running = null;
      drawSaving();
    }));
  },
  async run() {
    while (this.again) {
      this.again = false;
      const entries = [...outbox.entries.values()].slice(0, 200);
      const asked = pile;
      const wants = { wanted: pile?.wanted() ?? [], since: pile?.since ?? 0 };
      try {
        const reply = await ask("sync", { entries, page: me.page, marker: me.name, ...wants });
        entries.forEach((entry) => outbox.delivered(entry));
        this.again ||= outbox.entries.size > 0;
        this.problem = "";
        if (pile && pile === asked) hear(reply);
      } catch (error) {
        this.problem = explain(error);
        return;
      }
    }
  },
};

function explain(error) {
  if (error instanceof Refusal) return error.message;
  return `The server cannot be reached. Start it again with: kmeans-course mark ${boot.lab}`;
}

// HTML that is fetched ahead of need, by card.
class Fetched extends Map {
  asked = new Map();
  constructor(request) {
    super();
    this.request = request;
  }
  need(cards) {
    const keys = cards.map((card) => card.key);
    const missing = keys.filter((key) => !this.has(key) && !this.asked.has(key));
    if (missing.length) {
      const reply = ask(this.request, { keys: missing })
        .then((found) => Object.entries(found).forEach(([key, html]) => this.set(key, html)))
        .catch((error) => (link.problem = explain(error)))
        .finally(() => missing.forEach((key) => this.asked.delete(key)));
      missing.forEach((key) => this.asked.set(key, reply));
    }
    return Promise.all(keys.map((key) => this.asked.get(key)));
  }
}
