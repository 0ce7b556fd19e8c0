// Points in the plane, with their clusters' colours, centres and regions.
import { Chart, extent } from "./charts.js";
import { Dots } from "./dots.js";
import { h, numbers } from "./panel.js";

const SQUARED = {
  L1: (x, y) => (Math.abs(x) + Math.abs(y)) ** 2,
  L2: (x, y) => x * x + y * y,
  LInf: (x, y) => Math.max(x * x, y * y),
};
const PAGE = [0, 0, 10, 6]; // the corners of a page to draw on
const MOST_LINES = 1200;

/** Whose region a place is in. */
function owner(x, y, centres, squared) {
  let best = 0;
  let least = Infinity;
  for (let j = 0; j < centres.length; j++) {
    const distance = squared(x - centres[j][0], y - centres[j][1]);
    if (distance < least) {
      best = j;
      least = distance;
    }
  }
  return best;
}

/** The colours and the SSE to show under a moving hand, until the kernel has worked them out. */
export function preview(points, centres, metric) {
  const [labels, squared] = [new Uint8Array(points.length / 2), SQUARED[metric]];
  let sse = 0;
  for (let i = 0; i < labels.length; i++) {
    const x = points[2 * i];
    const y = points[2 * i + 1];
    const centre = centres[(labels[i] = owner(x, y, centres, squared))];
    sse += squared(x - centre[0], y - centre[1]);
  }
  return { labels, sse };
}

/** A region's outline, in pixels. Under any metric, all of a region can be seen from its centre. */
export function outline(centres, j, metric, reach) {
  const [[x, y], squared] = [centres[j], SQUARED[metric]];
  const edge = (angle) => {
    const dx = Math.cos(angle);
    const dy = Math.sin(angle);
    let near = 0;
    let far = reach;
    for (let halvings = 0; halvings < 15; halvings++) {
      const middle = (near + far) / 2;
      if (owner(x + middle * dx, y + middle * dy, centres, squared) === j) near = middle;
      else far = middle;
    }
    return { angle, x: x + near * dx, y: y + near * dy, open: far === reach };
  };
  const corners = [];
  const refine = (a, b, depth) => {
    const c = edge((a.angle + b.angle) / 2);
    const bulge = Math.abs((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
    const straight =
      bulge <= 0.25 * Math.hypot(b.x - a.x, b.y - a.y) || (a.open && b.open && c.open);
    if (straight || !depth) return corners.push([b.x, b.y]);
    refine(a, c, depth - 1);
    refine(c, b, depth - 1);
  };
  const spokes = Array.from({ length: 17 }, (_, n) => edge((n * Math.PI) / 8 + 0.01));
  spokes.slice(1).forEach((spoke, n) => refine(spokes[n], spoke, 9));
  return corners;
}

export class Plane extends Chart {
  marks = []; // the centres, which are elements so that they can take focus
  #dots = new Dots();

  constructor(panel, host, makeMark = () => h("span")) {
    super(panel, host);
    this.makeMark = makeMark;
  }

  /** Take new points. The axes stay put while a data set is edited. */
  take(scene, also = []) {
    const [fresh, otherData] = [scene !== this.scene, scene.name !== this.scene?.name];
    if (fresh) this.given = [numbers(scene.points, Float64Array), numbers(scene.groups)];
    [this.points, this.groups] = this.given;
    Object.assign(this, { scene, also });
    const beyond = (value, n) => {
      const [low, high] = n % 2 ? this.ys : this.xs;
      return value < low - (high - low) / 100 || value > high + (high - low) / 100;
    };
    if (otherData || (fresh && this.ready && this.points.some(beyond))) this.refit();
  }

  refit() {
    const page = this.scene.name === "your drawing" || !this.points.length;
    const all = [...this.points, ...(page ? PAGE : this.also.flat())];
    const [xs, ys] = [0, 1].map((axis) => all.filter((_, n) => n % 2 === axis));
    // An axis along which nothing varies must not set the scale.
    const [flatX, flatY] = [xs, ys].map((values) => values.every((value) => value === values[0]));
    const range = (values, flat) =>
      flat && flatX !== flatY ? [values[0], values[0]] : extent(values);
    const options = { names: this.scene.axes, equal: true, yTicks: this.scene.d > 1 };
    this.fit(range(xs, flatX), range(ys, flatY), options);
  }

  /** `regions` are those of some centres, `trails` a list of paths, `ringed` indices of points. */
  show({ labels, centres, regions, metric = "L2", trails = [], ringed = [], lines, extra }) {
    if (!this.ready) return;
    const { ink, paper } = this.panel.look;
    this.draw(() => {
      if (regions && this.scene.d <= 2) this.#shade(regions, metric);
      if (lines && labels) this.#tether(labels, centres);
      this.#dots.update(this, labels, ringed);
      const { width, height } = this.canvas;
      this.pen.drawImage(this.#dots.canvas, 0, 0, width / this.ratio, height / this.ratio);
      for (const trail of trails) {
        this.line(trail, { stroke: ink });
        this.dot(trail[0], 3, { fill: paper, stroke: ink });
      }
      extra?.();
    });
    this.#place(centres);
  }

  colour = (j) => this.panel.look.clusters[j % 10];

  #shade(centres, metric) {
    const spots = centres.map(this.toPixel);
    spots.forEach(([x, y], j) => {
      const reach = 1.1 * Math.hypot(Math.max(x, this.width - x), Math.max(y, this.height - y));
      const corners = outline(spots, j, metric, reach);
      const trace = (pen) => [...corners, corners[0]].forEach((corner) => pen.lineTo(...corner));
      this.mark({ fill: this.colour(j), alpha: 0.14 }, trace);
      this.mark({ stroke: this.panel.look.soft, width: 0.5, alpha: 0.6 }, trace);
    });
  }

  #tether(labels, centres) {
    const every = Math.ceil(labels.length / MOST_LINES);
    centres.map(this.toPixel).forEach((centre, j) =>
      this.mark({ stroke: this.colour(j), width: 0.6, alpha: 0.55 }, (pen) => {
        for (let i = 0; i < labels.length; i += every) {
          if (labels[i] !== j) continue;
          pen.moveTo(...centre);
          pen.lineTo(this.x(this.points[2 * i]), this.y(this.points[2 * i + 1]));
        }
      }),
    );
  }

  /** A pixel, moved inside the axes if it is beyond them. */
  within = ([x, y]) => [
    Math.min(Math.max(x, this.left), this.right),
    Math.min(Math.max(y, this.top), this.bottom),
  ];

  #place(centres) {
    this.marks.splice(centres.length).forEach((mark) => mark.remove());
    centres.forEach((centre, j) => {
      if (!this.marks[j]) {
        const looks = { className: "km-centre", textContent: j, style: `--c: var(--c${j % 10})` };
        this.marks[j] = Object.assign(this.makeMark(j), looks);
        this.host.append(this.marks[j]);
      }
      const spot = this.toPixel(centre);
      const [x, y] = this.within(spot);
      this.marks[j].style.translate = `${x}px ${y}px`;
      this.marks[j].classList.toggle("km-beyond", Math.hypot(x - spot[0], y - spot[1]) > 1);
    });
  }
}
