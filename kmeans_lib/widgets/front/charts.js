// Axes, lines and dots on a canvas, and rows of pixels as pictures.
import { h } from "./panel.js";

const formats = {};

function format(value, digits, notation) {
  const options = { notation, maximumSignificantDigits: Math.min(Math.max(digits, 1), 16) };
  return (formats[[digits, notation]] ??= new Intl.NumberFormat("en", options)).format(value);
}

/** A number to about five figures, without an exponent where it is of everyday size. */
export function figure(value) {
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e12)) return value.toExponential(4);
  return format(value, Math.max(5, Math.ceil(Math.log10(size))), "standard");
}

/** The range of some numbers, with a margin. */
export function extent(values, margin = 0.06) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  if (low > high) return [0, 1];
  const span = high - low > 1e-12 * Math.abs(high) ? high - low : 0;
  const pad = span * margin || Math.abs(high) / 10 || 1;
  return [low - pad, high + pad];
}

/** Round values in a range, at least `least` apart, each with a short way to write it. */
function ticks([low, high], least, whole) {
  const power = 10 ** Math.floor(Math.log10((least = Math.max(least, whole ? 1 : 0))));
  const step = power * [1, 2, 5, 10].find((times) => power * times >= least);
  const size = Math.max(Math.abs(low), Math.abs(high));
  const digits = Math.floor(Math.log10(size)) - Math.floor(Math.log10(step)) + 1;
  const plain = step >= 1000 ? "compact" : "standard";
  const notation = size < 1e-3 || size >= 1e15 ? "scientific" : plain;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => {
    const value = (first + n) * step;
    return [value, value ? format(value, digits, notation) : "0"];
  });
}

export class Chart {
  constructor(panel, host) {
    this.canvas = h("canvas");
    Object.assign(this, { panel, host, pen: this.canvas.getContext("2d") });
    host.prepend(this.canvas);
  }

  /** Take the host's size, and lay out axes over these ranges. False if it is not on show. */
  fit(xs, ys, { names, whole = false, equal = false, yTicks = true }) {
    const { canvas, pen, host } = this;
    const { look } = this.panel; // a new one whenever the size or the theme changes
    const key = String([xs, ys, names, yTicks]);
    if (this.ready && look === this.look && key === this.key) return true;
    Object.assign(this, { look, key });
    const { em, font } = look;
    const [width, height, ratio] = [host.clientWidth, host.clientHeight, devicePixelRatio];
    this.ready = width > 6 * em && height > 4 * em;
    if (!this.ready) return false;
    const size = [width, height].map((side) => Math.round(side * ratio));
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    pen.font = `${0.85 * em}px ${font}`;
    const widest = (marks) =>
      Math.max(0, ...marks.map(([, words]) => pen.measureText(words).width));
    Object.assign(this, { width, height, ratio, names });
    Object.assign(this, { top: 2, right: width - 2, bottom: height - 2.6 * em });
    const lay = (left) => {
      const sides = [this.right - (this.left = left), this.bottom - this.top];
      let scales = [xs, ys].map(([low, high], n) => sides[n] / (high - low));
      if (equal) scales = scales.map(() => Math.min(...scales));
      [this.xScale, this.yScale] = scales;
      [this.xs, this.ys] = [xs, ys].map(([low, high], n) =>
        [-1, 1].map((side) => (low + high + (side * sides[n]) / scales[n]) / 2),
      );
      this.yTicks = yTicks ? ticks(this.ys, Math.min(1.9 * em, sides[1] / 5) / this.yScale) : [];
    };
    lay(3 * em);
    lay(Math.min(Math.max(3 * em, widest(this.yTicks) + 1.8 * em), width / 2));
    this.xTicks = ticks(this.xs, (2 * em) / this.xScale, whole);
    const needed = widest(this.xTicks) + (whole ? 0.8 : 2) * em;
    this.xTicks = ticks(this.xs, Math.max(needed, 2 * em) / this.xScale, whole);
    return true;
  }

  x = (value) => this.left + (value - this.xs[0]) * this.xScale;
  y = (value) => this.bottom - (value - this.ys[0]) * this.yScale;
  toPixel = ([x, y]) => [this.x(x), this.y(y)];
  toData = ([x, y]) => [
    this.xs[0] + (x - this.left) / this.xScale,
    this.ys[0] + (this.bottom - y) / this.yScale,
  ];

  pointer(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /** Draw the axes, and then whatever `marks` draws, inside them. */
  draw(marks) {
    const { pen, left, right, top, bottom } = this;
    const { em, ink, soft, rule } = this.panel.look;
    pen.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    Object.assign(pen, { fillStyle: soft, strokeStyle: rule, lineWidth: 1, lineJoin: "round" });
    Object.assign(pen, { textAlign: "right", textBaseline: "middle" });
    for (const [value, words] of this.yTicks) {
      pen.fillRect(left - 3, this.y(value), 3, 1);
      pen.fillText(words, left - 5, Math.max(this.y(value), em / 2));
    }
    pen.textAlign = "center";
    for (const [value, words] of this.xTicks) {
      pen.fillRect(this.x(value), bottom, 1, 3);
      if (this.x(value) + pen.measureText(words).width / 2 < this.width)
        pen.fillText(words, this.x(value), bottom + 0.85 * em);
    }
    pen.fillStyle = ink;
    pen.fillText(this.names[0], (left + right) / 2, bottom + 2 * em, right - left);
    pen.save();
    pen.rotate(-Math.PI / 2);
    pen.fillText(this.names[1], -(top + bottom) / 2, 0.6 * em, bottom - top);
    pen.restore();
    pen.save();
    pen.beginPath();
    pen.rect(left, top, right - left, bottom - top);
    pen.clip();
    marks();
    pen.restore();
    const [across, down] = [right - left, bottom - top].map(Math.round);
    pen.strokeRect(Math.round(left) + 0.5, top + 0.5, across - 1, down - 1);
  }

  /** Fill or stroke the path that `trace` makes. */
  mark({ fill, stroke, width = 1.5, dash = [], alpha = 1 }, trace) {
    const { pen } = this;
    pen.beginPath();
    trace(pen);
    Object.assign(pen, { globalAlpha: alpha, fillStyle: fill, strokeStyle: stroke });
    pen.lineWidth = (width * this.panel.look.em) / 13;
    pen.setLineDash(dash);
    if (fill) pen.fill();
    if (stroke) pen.stroke();
    pen.globalAlpha = 1;
  }

  line(points, style) {
    this.mark(style, (pen) => points.forEach((point) => pen.lineTo(...this.toPixel(point))));
  }

  dot(point, radius, style) {
    this.mark(style, (pen) =>
      pen.arc(...this.toPixel(point), (radius * this.panel.look.em) / 13, 0, 2 * Math.PI),
    );
  }

  upright(x, style) {
    const ends = this.ys.map((y) => [x, y]);
    this.line(ends, style);
  }
}

/** `count` square images, a byte of ink a pixel, tiled in `rows` rows. */
export function picture(ink, words, count = 1, rows = 1) {
  const [side, columns] = [Math.sqrt(ink.length / count), count / rows];
  const canvas = h("canvas", { className: "km-image", width: side * columns, height: side * rows });
  Object.assign(canvas, { role: "img", ariaLabel: words });
  for (let n = 0; n < count; n++) {
    const image = new ImageData(side, side);
    for (let at = 0; at < side * side; at++) image.data[4 * at + 3] = ink[n * side * side + at];
    canvas
      .getContext("2d")
      .putImageData(image, (n % columns) * side, Math.floor(n / columns) * side);
  }
  return canvas;
}

/** A cluster's picture, over a bar of its colour and a caption. */
export function tile(ink, cluster, caption) {
  const style = `--c: var(--c${cluster % 10})`;
  return h("figure", { style }, picture(ink, `centre ${cluster}`), h("figcaption", {}, caption));
}
