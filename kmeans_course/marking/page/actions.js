// What a marker can do.

const steps = []; // to undo: each holds cards as they were
let lastMark = null;

const isTyping = () => ["comment", "note", "adjustment"].includes(document.activeElement.id);
const isFlagging = () =>
  pile.card.mark.flag &&
  !(view.arrival.mark.flag && pile.card.mark.note === view.arrival.mark.note);
const isAlike = (card) =>
  card.state === "changed" && card.cell === pile.card.cell && card.reason === view.arrival.reason;
const substance = (mark) =>
  JSON.stringify({ ...mark, ticks: [...mark.ticks].sort(), by: "", basis: [] });
const hasChanged = () => steps.at(-1)?.arrival === view.arrival;

function put(card, mark, settles = false) {
  outbox.put(withMark(card, mark), settles);
  link.sync();
}

// Change the card on screen. Typing in one box is one step to undo.
function change(fields, { box = "", settles = false } = {}) {
  const { card } = pile;
  if ($("answer").dataset.key !== card.key) {
    drawFields();
    say("The answer has not arrived yet.", true);
    return false;
  }
  if (!(box && hasChanged() && steps.at(-1).box === box)) {
    steps.push({ cards: [[card, { ...card }]], box, arrival: view.arrival });
  }
  const done = card.mark.done && ["final", "flagged"].includes(card.state);
  const mark = { ...card.mark, done, by: me.name, basis: card.basis, ...fields };
  const isAsFound = !view.arrival.mark.by && substance(mark) === substance(view.arrival.mark);
  put(card, isAsFound ? view.arrival.mark : mark, settles);
  if (isAsFound) card.state = view.arrival.state;
  say("");
  drawMark();
  if (!box) drawFields();
  return true;
}

function tick(n) {
  const item = pile.task.items[n];
  if (!item) return;
  const { ticks } = pile.card.mark;
  const others = ticks.filter((words) => words !== item.words);
  change({ ticks: others.length < ticks.length ? others : [...ticks, item.words], number: null });
  $("items").children[n].scrollIntoView({ block: "nearest" });
}

function reuse(line, comment) {
  const fields = bank.toggled(pile.card.mark, line, comment);
  change(pile.task.items.length ? fields : { comment: fields.comment });
  $("comment").scrollIntoView({ block: "nearest" });
}

const complete = (line) => reuse(line, pile.card.mark.comment.split("\n").slice(0, -1).join("\n"));
const adopt = ({ ticks, number, adjustment, comment }) =>
  change({ ticks, number, adjustment, comment });

function typeNumber(box) {
  const text = box.value.trim().replace(",", ".").replace("−", "-");
  const value = /^[-+]?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
  const { points } = pile.task;
  const valid = value <= points && value >= (box.id === "number" ? 0 : -points);
  const blank = box.id === "number" ? { number: null, done: false } : { adjustment: 0 };
  const fields = box.id === "number" ? { number: value } : { adjustment: value, number: null };
  change(valid ? fields : blank, { box: box.id });
  box.ariaInvalid = !valid && text !== "";
}

// Why Enter cannot confirm the card as it stands.
function objection() {
  const {
    card: { mark, automatic },
    task,
  } = pile;
  if ($("number").ariaInvalid === "true") return `Type a mark from 0 to ${figure(task.points)}.`;
  if ($("adjustment").ariaInvalid === "true")
    return `Adjust by at most ${figure(task.points)}, up or down.`;
  if (!task.points || pile.card.state === "final") return "";
  if (!task.items.length) return mark.number === null ? "Type a mark first." : "";
  if (task.kind === "check") {
    const overrides = scoreOf(task, mark) !== automatic && view.arrival.state === "final";
    if (overrides && !mark.comment.trim()) $("comment").focus();
    return overrides && !mark.comment.trim() ? "Say why you override the automatic mark." : "";
  }
  const blank = !(mark.ticks.length || mark.adjustment || mark.number !== null || mark.done);
  return blank && automatic === null
    ? "Tick an item, or press + for full marks or 0 for none."
    : "";
}

function confirm() {
  const { card, task } = pile;
  const wasWaiting = view.arrival.state !== "final";
  if (isFlagging()) {
    const hasMark = card.mark.done || card.mark.number !== null || card.mark.ticks.length > 0;
    if (!change({ done: hasMark })) return;
  } else if (objection()) return say(objection(), true);
  else if (card.state !== "final") {
    const settles = view.arrival.state === "conflict";
    if (!change({ done: true, flag: false, note: "" }, { settles })) return;
  }
  if (card.mark.done && task.points) lastMark = { cell: card.cell, ...card.mark };
  if (card.mark.done) bank.remember(card.mark.comment);
  pile.decided.add(card.key);
  const given =
    task.points && card.mark.done ? `${figure(pile.score(card))} / ${figure(task.points)}` : "done";
  visit(pile.following(wasWaiting));
  say(`Last one: ${card.mark.flag ? "flagged" : given}`);
}

// One key for a whole mark: one step to undo, too.
function confirmWith(fields) {
  const before = steps.length;
  if (!change(fields)) return;
  if (pile.task.kind !== "check" && !isFlagging())
    change({ done: true }, { settles: view.arrival.state === "conflict" });
  confirm();
  steps.length = Math.min(steps.length, before + 1);
}

function acceptAlike() {
  const cards = pile.all.filter(isAlike);
  steps.push({ cards: cards.map((card) => [card, { ...card }]) });
  for (const card of cards) put(card, { ...card.mark, basis: card.basis });
  visit(pile.free()[0]);
}

const expectedItems = () =>
  pile.task.items.filter((item) => item.expected).map((item) => item.words);
const goToQuestion = (step) => neighbour(step) && go("question", neighbour(step));

const actions = {
  confirm,
  all: () => pile.task.items.length && change({ ticks: expectedItems(), number: null }),
  full() {
    const { items, points, start } = pile.task;
    const byTicks = items.length && (start || expectedItems().length);
    if (points)
      confirmWith({ ticks: expectedItems(), adjustment: 0, number: byTicks ? null : points });
  },
  zero: () =>
    pile.task.points &&
    confirmWith({
      ticks: [],
      adjustment: 0,
      number: pile.task.start || !pile.task.items.length ? 0 : null,
    }),
  same() {
    if (lastMark?.cell !== pile.card.cell)
      return say("Mark an answer to this question first.", true);
    const { ticks, number, adjustment, comment } = lastMark;
    confirmWith({ ticks, number, adjustment, comment });
  },
  comment() {
    $("comment").focus();
    if (pile.card.mark.comment.trim() && bank.lines.has(linesOf(pile.card.mark.comment).at(-1)))
      $("comment").value += "\n";
  },
  adjust() {
    $("adjustment").focus();
    $("adjustment").select();
  },
  flag() {
    const flag = !isFlagging();
    if (flag) view.arrival.mark = { ...view.arrival.mark, flag: false };
    if (change({ flag, note: flag ? pile.card.mark.note : "" }) && flag) $("note").focus();
  },
  clear: () =>
    change({
      ticks: [],
      number: null,
      adjustment: 0,
      comment: "",
      flag: false,
      note: "",
      done: false,
      by: "",
    }),
  undo() {
    const step = steps.pop();
    if (!step) return say("There is nothing to undo here.");
    for (const [card, was] of step.cards) {
      put(card, was.stored ?? was.mark);
      Object.assign(card, was, { revision: card.revision });
      pile.decided.delete(card.key);
    }
    const [[card]] = step.cards;
    if (!pile.cards.includes(card)) widen();
    visit(card);
    if (step.arrival) view.arrival = step.arrival;
    drawMark();
    say("Undone.");
  },
  previous: () =>
    pile.card ? pile.beside(-1) && visit(pile.beside(-1)) : visit(pile.cards.at(-1)),
  next: () => visit(pile.beside(1)),
  scroll: () => $("answer").scrollBy(0, 0.8 * $("answer").clientHeight),
  scrollItems: () => $("items").lastChild.scrollIntoView(),
  work() {
    view.work = !view.work;
    drawWork();
    drawMore();
  },
  task: () => view.work && actions.work(),
  student: () => !shared && go("student", pile.card.students[0]),
  rubric: () => !$("edit").hidden && editRubric(),
  search: () => $("search").select(),
  previousQuestion: () => goToQuestion(-1),
  nextQuestion: () => goToQuestion(1),
  overview: () => go("overview"),
  help: () => $("help-dialog").showModal(),
  download() {
    outbox.download();
    drawSaving();
  },
  rename() {
    if (boot.marker) return;
    $("name").value = me.name;
    $("name-dialog").showModal();
  },
};
