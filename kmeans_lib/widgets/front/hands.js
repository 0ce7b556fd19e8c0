// Mouse, touch and keyboard on the stepper's picture. Each makes a stroke: begin, move, end.
import { h } from "./panel.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUDGE = 8; // pixels that an arrow key moves
const FINEST = 6; // a brush up to this size paints single points

const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export class Hands {
  tool = "centres";
  group = 1;
  radius = 24;
  next = 0; // the centre that a click will place
  brush = null; // where the brush is, in pixels, while it is over the picture
  #stroke = null;

  /** `shown` is told of each change: `centres()`, `grab()`, `moveCentre(j, to)` and `repaint(edited)`. */
  constructor(panel, plane, shown) {
    Object.assign(this, { panel, plane, shown });
    const { canvas } = plane;
    const brushing = () => this.tool !== "centres";
    const hover = (event) => brushing() && this.#hover(plane.pointer(event));
    this.#follow(canvas, (at) => this[this.tool](at), brushing);
    canvas.addEventListener("pointermove", hover);
    canvas.onpointerleave = () => this.#hover(null);
    canvas.onfocus = () =>
      brushing() && !this.brush && canvas.matches(":focus-visible") && this.#hover(this.#middle());
    canvas.onblur = () => {
      this.#end();
      this.#hover(null);
    };
    canvas.onclick = (event) => {
      const [at, count] = [plane.pointer(event), shown.centres().length];
      if (brushing() || !count || apart(at, plane.within(at))) return;
      const j = this.next % count;
      this.next = (j + 1) % count;
      this.#begin(() => this.#centre(j, null), at);
      this.#end();
    };
    canvas.addEventListener("keydown", (event) => {
      const [arrow, at] = [ARROWS[event.key], this.brush ?? this.#middle()];
      const dab = event.key === " " || (event.key === "Enter" && !event.shiftKey);
      if (!brushing() || !(arrow || dab)) return;
      event.preventDefault();
      if (dab || event.shiftKey) this.#begin((start) => this[this.tool](start), at);
      this.#hover(arrow ? this.#nudged(at, arrow, NUDGE) : at);
      if (dab) this.#end();
      else this.#stroke?.move(this.brush);
    });
    canvas.onkeyup = (event) => event.key === "Shift" && this.#end();
  }

  /** The element for centre j. */
  mark(j) {
    const mark = h("button", { title: `Centre ${j}: drag it, or use the arrow keys` });
    mark.ariaLabel = `Centre ${j}`;
    const spot = () => this.plane.within(this.plane.toPixel(this.shown.centres()[j]));
    this.#follow(mark, (at) => this.#centre(j, at, spot()));
    mark.onkeydown = (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      this.#begin((at) => this.#centre(j, at, at), spot());
      const by = event.shiftKey ? 5 * NUDGE : NUDGE;
      this.#stroke.move(this.#nudged(spot(), ARROWS[event.key], by));
    };
    mark.onkeyup = mark.onblur = () => this.#end();
    return mark;
  }

  #middle = () => [
    (this.plane.left + this.plane.right) / 2,
    (this.plane.top + this.plane.bottom) / 2,
  ];
  #nudged = ([x, y], [dx, dy], by) => this.plane.within([x + dx * by, y + dy * by]);

  #hover(at) {
    if (at === this.brush) return;
    this.brush = at;
    this.shown.repaint();
  }

  #follow(element, make, wanted = () => true) {
    let pointer = null;
    element.onpointerdown = (event) => {
      if (event.button || this.#stroke || !wanted()) return;
      element.setPointerCapture((pointer = event.pointerId));
      event.preventDefault();
      element.focus({ preventScroll: true, focusVisible: false });
      this.#begin(make, this.plane.within(this.plane.pointer(event)));
    };
    element.onpointermove = (event) => {
      if (event.pointerId === pointer)
        this.#stroke?.move(this.plane.within(this.plane.pointer(event)));
    };
    element.onpointerup = element.onpointercancel = (event) => {
      if (event.pointerId !== pointer) return;
      pointer = null;
      this.#end();
    };
  }

  #begin(make, at) {
    if (this.#stroke) return;
    this.shown.grab();
    this.panel.held = true;
    (this.#stroke = make(at)).move(at);
  }

  #end() {
    if (!this.#stroke) return;
    this.#stroke.end();
    this.#stroke = null;
    this.panel.held = false;
    this.panel.refresh();
  }

  /** Carry a centre that was at `spot` when it was taken at `grip`, or with no grip put it down. */
  #centre(j, grip, spot) {
    let to = null;
    return {
      move: (at) => {
        if (grip && !to && !apart(at, grip)) return;
        const pixel = grip ? at.map((value, n) => value + spot[n] - grip[n]) : at;
        to = this.plane.toData(this.plane.within(pixel));
        if (this.plane.scene.d === 1) to[1] = 0;
        this.shown.moveCentre(j, to);
      },
      end: () => to && this.panel.send("place", j, to),
    };
  }

  /** A stroke that calls `dab` at even spaces along its way. */
  #dabbing(spacing, dab, end) {
    let last = null;
    const move = (at) => {
      if (!last) dab((last = at));
      for (let gap; (gap = apart(last, at)) >= spacing;)
        dab((last = last.map((value, n) => value + ((at[n] - value) * spacing) / gap)));
      this.shown.repaint(true);
    };
    return { move, end };
  }

  #covers(at) {
    const [[x, y], reach, { points }] = [this.plane.toData(at), this.#reach(), this.plane];
    return (i) => (points[2 * i] - x) ** 2 + (points[2 * i + 1] - y) ** 2 <= reach * reach;
  }

  #reach = () => this.radius / this.plane.xScale;

  paint() {
    const [{ plane, radius, group }, painted] = [this, []];
    const dab = ([x, y]) => {
      const spray = Array.from({ length: radius <= FINEST ? 1 : Math.round(radius / 5) }, () => {
        const angle = 2 * Math.PI * Math.random();
        const out = radius <= FINEST ? 0 : radius * Math.random() ** 0.6;
        return plane.toData(plane.within([x + out * Math.cos(angle), y + out * Math.sin(angle)]));
      });
      painted.push(...spray);
      plane.points = joined(plane.points, spray.flat());
      plane.groups = joined(plane.groups, Array(spray.length).fill(group));
    };
    const end = () => this.panel.send("paint", painted, group);
    return this.#dabbing(Math.max(radius / 3, 7), dab, end);
  }

  erase() {
    const [{ plane }, path] = [this, []];
    const dab = (at) => {
      const covers = this.#covers(at);
      path.push(plane.toData(at));
      if (!plane.groups.some((_, i) => covers(i))) return;
      plane.points = plane.points.filter((_, n) => !covers(n >> 1));
      plane.groups = plane.groups.filter((_, i) => !covers(i));
    };
    return this.#dabbing(this.radius / 3, dab, () => this.panel.send("erase", path, this.#reach()));
  }

  move(grip) {
    const [{ plane }, { points }, covers] = [this, this.plane, this.#covers(grip)];
    const [from, carried] = [plane.toData(grip), [...plane.groups.keys()].filter(covers)];
    let by = [0, 0];
    const move = (at) => {
      by = plane.toData(at).map((value, n) => value - from[n]);
      plane.points = points.slice();
      for (const i of carried) by.forEach((value, n) => (plane.points[2 * i + n] += value));
      this.shown.repaint(true);
    };
    return { move, end: () => this.panel.send("shift", from, this.#reach(), by) };
  }
}

function joined(array, more) {
  const all = new array.constructor(array.length + more.length);
  all.set(array);
  all.set(more, array.length);
  return all;
}
