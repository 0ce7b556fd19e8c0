// A curve for each measure of the sweep, and the clusters of the chosen K.
import { Chart, extent, tile } from "./charts.js";
import { fill, h, numbers, widget, write } from "./panel.js";
import { Plane } from "./plane.js";

const BODY = `
  <div class="km-row">
    <label class="km-grow">K <input class="km-k" aria-label="K" type="range" min="0" value="0"><span class="km-count"></span></label>
    <progress aria-label="Values of K swept"></progress>
  </div>
  <div class="km-curves"></div>
  <div class="km-main">
    <section><b class="km-title"></b><div class="km-plot"></div></section>
    <section><b class="km-title"></b><div class="km-widths"></div></section>
  </div>
  <div class="km-gallery"></div>`;

export default widget("k-sweep", BODY, (panel) => {
  const plane = new Plane(panel, panel.$(".km-plot"));
  const widths = new Chart(panel, panel.$(".km-widths"));
  const slider = panel.$(".km-k");
  let view;
  slider.oninput = () => panel.ask("k", view.ks[slider.valueAsNumber]);

  function makeCurve([name, needs]) {
    if (needs)
      return h("section", { className: "km-gap" }, h("b", {}, name), `needs your ${needs}`);
    const host = h("div", {
      className: "km-curve",
      title: "The average, in a band from the lowest run to the highest",
    });
    const chart = new Chart(panel, host);
    chart.canvas.onclick = (event) => panel.ask("k", chart.toData(chart.pointer(event))[0]);
    return Object.assign(h("section", {}, h("b"), h("span"), host), { chart });
  }

  function drawCurve({ chart, children }, { name, rows, here, picks, pick }) {
    const { accent, ink, soft } = panel.look;
    write(children[0], here);
    write(children[1], picks);
    const [low, mean, high] = [1, 2, 3].map((column) => rows.map((row) => [row[0], row[column]]));
    const scores = rows.flatMap((row) => row.slice(1));
    const ys = extent(scores, 0.12);
    if (!chart.fit(extent(view.ks), ys, { names: ["K", name], whole: true })) return;
    chart.draw(() => {
      chart.line([...low, ...high.reverse()], { fill: accent, alpha: 0.2 });
      chart.upright(view.k, { stroke: soft, width: 1 });
      if (name === "RSS" && pick)
        chart.line([mean[0], mean.at(-1)], { stroke: soft, width: 1, dash: [2, 3] });
      chart.line(mean, { stroke: accent, width: 2 });
      for (const point of mean) {
        if (point[0] === pick) chart.dot(point, 6.5, { stroke: ink });
        chart.dot(point, point[0] === view.k ? 3.5 : 1.5, { fill: accent });
      }
    });
  }

  /** Each cluster's silhouettes as a blade, the highest at the top, as thick as the cluster is big. */
  function drawWidths({ clusters, mean }) {
    const blades = clusters.filter((cluster) => cluster.widths);
    const total = blades.reduce((sum, { size }) => sum + size, 0);
    const gap = (0.12 * total) / blades.length;
    const least = Math.min(0, ...blades.flatMap((blade) => blade.widths));
    const options = { names: ["silhouette", "points, by cluster"], yTicks: false };
    if (!widths.fit([least - 0.08, 1], [-1.12 * total - gap || -1, 0], options)) return;
    widths.draw(() => {
      let top = -gap;
      for (const { label, size, widths: values, mean: own } of blades) {
        const edge = values.flatMap((value, n) =>
          [n, n + 1].map((at) => [value, top - (size * at) / values.length]),
        );
        widths.line([[0, top], ...edge, [0, top - size]], { fill: plane.colour(label) });
        Object.assign(widths.pen, { fillStyle: panel.look.ink, textAlign: "right" });
        const [x, y] = [widths.right - 4, widths.y(top - size / 2)];
        if ((size + gap) * widths.yScale > 0.8 * panel.look.em)
          widths.pen.fillText(`${label}: ${own.toFixed(2)}`, x, y);
        top -= size + gap;
      }
      if (mean !== null) widths.upright(mean, { stroke: panel.look.ink, dash: [4, 3] });
    });
  }

  function draw() {
    const { curves, chosen, k } = view;
    const kinds = curves.map(({ name, needs }) => [name, needs]);
    fill(panel.$(".km-curves"), kinds, makeCurve);
    panel.$$(".km-curves section").forEach((part, n) => part.chart && drawCurve(part, curves[n]));
    const centres = chosen?.centres ?? [];
    plane.show({ labels: chosen && numbers(chosen.labels), centres, regions: centres });
    drawWidths(chosen ?? { clusters: [], mean: null });
    const mean = chosen?.mean?.toFixed(3);
    const titles = [
      `The best run with K = ${k}`,
      mean ? `Its silhouettes: average ${mean}` : "One cluster has no silhouettes",
    ];
    panel.$$(".km-title").forEach((title, n) => write(title, chosen ? titles[n] : "Sweeping…"));
  }

  return {
    take(newest, scene) {
      view = newest;
      plane.take(scene);
      draw();
      const pictured = view.chosen?.clusters.filter((cluster) => cluster.image) ?? [];
      const tiles = pictured.map(({ image, label, caption, size }) =>
        tile(numbers(image), label, caption ?? `${size}\nimages`),
      );
      if (view.chosen) panel.$(".km-gallery").replaceChildren(...tiles);
      slider.max = view.ks.length - 1;
      if (!panel.pending.length && !slider.matches(":active"))
        slider.value = view.ks.indexOf(view.k);
      slider.ariaValueText = view.k;
      write(panel.$(".km-count"), view.k);
      Object.assign(panel.$("progress"), { max: view.ks.length, value: view.swept });
      panel.$("progress").style.visibility = view.working ? "" : "hidden";
    },
    paint() {
      plane.refit();
      draw();
    },
  };
});
