// Centres to name, their scores, and the state of the two answer files.
import { picture } from "./charts.js";
import { fill, h, numbers, widget, write } from "./panel.js";

const PIXELS = 784;
const STATES = {
  absent: "not saved yet",
  saved: "✓ saved",
  behind: "changes not saved",
  foreign: "changed elsewhere",
};
const file = (tick, words) => `<div class="km-file" data-tick="${tick}">
  <p><b class="km-name"></b> <span class="km-state"></span></p>
  <p class="km-score"><b></b><span></span></p>
  <p><button class="km-save">Save ${words}</button>
     <button class="km-replace" title="Write your ticked centres over the file">Replace it</button>
     <button class="km-load" title="Tick just the centres that the file holds">Load it</button></p>
</div>`;
const tens = (make) => [...Array(10).keys()].map(make).join("");
const row = (digit) =>
  `<tr><th>${digit}${tens((guess) => (guess === digit ? `<td class="km-hit">` : "<td>"))}`;
const MATRIX = `<table><caption>Practice images: true digit ↓, predicted →</caption>
  <tr><th>${tens((guess) => `<th>${guess}`)}${tens(row)}</table>`;
const BODY = `<div class="km-main">
  <div class="km-runs"></div>
  <aside>${file("best", "means")}${file("keep", "prototypes")}${MATRIX}</aside>
</div>`;

export default widget("labeller", BODY, (panel) => {
  const [runs, add, cards] = [panel.$(".km-runs"), h("button", {}, "Add run"), []];
  const cells = panel.$$("td");
  let origins = [];
  panel.$(".km-settings").after(add);
  panel.root.onpointerenter = () => panel.mention("look"); // a cell may have written a file
  add.onclick = () => {
    write(add, "Clustering…");
    panel.send("add");
  };
  for (const part of panel.$$(".km-file")) {
    const { tick } = part.dataset;
    part.querySelector(".km-save").onclick = () => panel.send("save", tick);
    part.querySelector(".km-replace").onclick = () => panel.send("save", tick, true);
    part.querySelector(".km-load").onclick = () => panel.send("load", tick);
  }

  function makeCard(index, image, nearest) {
    const digit = h("input", { inputMode: "numeric", placeholder: "?", autocomplete: "off" });
    digit.ariaLabel = `Digit of centre ${index}`;
    digit.onfocus = () => digit.select();
    digit.oninput = ({ data }) => {
      const typed = data?.match(/\d/)?.[0] ?? "";
      digit.value = typed || (data ? digit.value.replace(/\D/g, "") : "");
      keep.checked = digit.value !== "";
      panel.send("name", index, digit.value ? +digit.value : -1);
    };
    const [keep, best] = ["keep", "best"].map((tick) => {
      const box = h("input", { type: "checkbox", tabIndex: -1 }); // Tab goes from digit to digit
      box.onchange = () => panel.send("tick", [index], tick, box.checked);
      return box;
    });
    digit.onkeydown = (event) => {
      const box = !event.ctrlKey && !event.metaKey && { k: keep, b: best }[event.key];
      if (!box) return;
      event.preventDefault();
      box.click();
    };
    cards[index] = { digit, keep, best };
    const ticks = h("div", {}, h("label", { title: "Key: K" }, keep, "keep"));
    ticks.append(h("label", { title: "Key: B" }, best, "best"));
    const pictures = [picture(image, `centre ${index}`), picture(nearest, "nearest images", 6, 2)];
    return h("div", { className: "km-card" }, ...pictures, digit, ticks);
  }

  /** Add the centres that are new. Those on show stay as they are, under the hand that is naming them. */
  function addCards(scene) {
    const [images, nearest, first] = [numbers(scene.centres), numbers(scene.nearest), cards.length];
    origins = scene.origins;
    for (let index = first; index < origins.length; index++) {
      const origin = origins[index];
      if (origin !== origins[index - 1]) {
        const untick = h("button", { title: "Untick keep for all of these" }, "Untick run");
        const run = () => [...origins.keys()].filter((n) => origins[n] === origin);
        untick.onclick = () => panel.send("tick", run(), "keep", false);
        runs.append(h("div", { className: "km-heading" }, h("b", {}, origin), untick));
      }
      const part = (ink, size) => ink.subarray(index * size, (index + 1) * size);
      runs.append(makeCard(index, part(images, PIXELS), part(nearest, 6 * PIXELS)));
    }
    if (first && !runs.contains(document.activeElement))
      runs.scrollTop = cards[first].digit.closest(".km-card").offsetTop - 40;
  }

  function showFile(part, { name, status, count, accuracy }, missing) {
    const $ = (selector) => part.querySelector(selector);
    const lacks = count && missing.length ? `; none for ${missing.join(", ")}` : "";
    const centres = { best: `of 10 best centres${lacks}`, keep: "kept centres (at most 50)" };
    const lead = accuracy ? " of the practice images, with " : "";
    write($(".km-score b"), accuracy ?? "");
    write($(".km-score span"), `${lead}${count} ${centres[part.dataset.tick]}`);
    write($(".km-name"), name);
    write($(".km-state"), STATES[status]);
    part.dataset.status = status;
    $(".km-save").hidden = !($(".km-replace").hidden = status !== "foreign");
    $(".km-load").hidden = status === "absent" || status === "saved";
  }

  function showMatrix(counts = Array(100).fill(0)) {
    const most = Math.max(1, ...counts.flat());
    counts.flat().forEach((count, n) => {
      write(cells[n], count || "");
      cells[n].style = `--shade: ${60 * Math.sqrt(count / most)}%`;
    });
  }

  return {
    take(view, scene) {
      write(add, "Add run");
      if (scene.origins.length > cards.length) addCards(scene);
      cards.forEach(({ digit, keep, best }, index) => {
        const name = view.digit[index] < 0 ? "" : String(view.digit[index]);
        if (digit.value !== name) digit.value = name;
        [keep.checked, best.checked] = [view.keep[index], view.best[index]];
      });
      for (const part of panel.$$(".km-file"))
        showFile(part, view.files[part.dataset.tick], view.missing);
      const tick = view.controls.at(-1).value === "best centres" ? "best" : "keep";
      showMatrix(view.files[tick].matrix);
    },
  };
});
