// Two runs from one seed, side by side, each over the histogram of all its seeds.
import { Chart, extent } from "./charts.js";
import { numbers, widget, write } from "./panel.js";
import { Plane } from "./plane.js";

const SIDE = `<section><b class="km-title"></b><div class="km-plot"></div><div class="km-curve"></div></section>`;
const BODY = `
  <div class="km-row">
    <label class="km-grow">Seed <input class="km-seed" aria-label="Seed" type="range" min="0" value="0"><span class="km-count"></span></label>
    <span class="km-joined"><button>Worst Forgy</button><button>Worst k-means++</button></span>
  </div>
  <div class="km-main">${SIDE}${SIDE}</div>`;

export default widget("two-starts", BODY, (panel) => {
  const planes = panel.$$(".km-plot").map((host) => new Plane(panel, host));
  const charts = panel.$$(".km-curve").map((host) => new Chart(panel, host));
  const seed = panel.$(".km-seed");
  let view;
  seed.oninput = () => panel.ask("seed", seed.valueAsNumber);
  for (const [side, button] of panel.$$(".km-joined button").entries())
    button.onclick = () => panel.send("worst", side);

  function draw() {
    const { edges, sides } = view;
    const tallest = Math.max(...sides.flatMap((side) => side.bars));
    sides.forEach(({ title, labels, path: [starts, centres], bars, sse }, side) => {
      const chart = charts[side];
      const trails = centres.map((centre, j) => [starts[j], centre]);
      planes[side].show({ labels: numbers(labels), centres, regions: centres, trails });
      const names = [`final SSE of ${view.seeds} seeds; the line is seed ${view.seed}`, "seeds"];
      if (chart.fit(extent(edges, 0.03), [0, Math.max(1.1 * tallest, 3)], { names }))
        chart.draw(() => {
          const tops = bars.flatMap((count, n) => [n, n + 1].map((at) => [edges[at], count]));
          const outline = [[edges[0], 0], ...tops, [edges.at(-1), 0]];
          chart.line(outline, { fill: panel.look.accent, alpha: 0.7 });
          chart.upright(sse, { stroke: panel.look.ink });
        });
      write(panel.$$(".km-title")[side], title);
    });
  }

  return {
    take(newest, scene) {
      view = newest;
      planes.forEach((plane) => plane.take(scene));
      draw();
      seed.max = view.seeds - 1;
      if (!panel.pending.length) seed.value = view.seed;
      write(panel.$(".km-count"), view.seed);
    },
    paint() {
      planes.forEach((plane) => plane.refit());
      draw();
    },
  };
});
