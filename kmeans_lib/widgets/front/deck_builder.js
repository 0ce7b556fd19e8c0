// Cards to search, a deck list to edit, and the advice that follows it.
import { fill, h, widget, write } from "./panel.js";

const BODY = `<div class="km-main">
  <section>
    <label>Search <input class="km-search" type="search" placeholder="part of a card’s name"></label>
    <select class="km-found" size="2" aria-label="Cards, the most played first"></select>
    <div class="km-row"><button data-copies="1">Add</button><button data-copies="4">Add 4</button><button data-copies="-1">Remove</button></div>
  </section>
  <section>
    <b class="km-title"></b>
    <textarea aria-label="Your deck" spellcheck="false" placeholder="Type or paste a list:&#10;4 Goblin Guide&#10;4 Lightning Bolt"></textarea>
    <div class="km-row"><button data-press="complete">Complete to 60</button><button data-press="undo" title="Take back the last button’s change">Undo</button><button data-press="clear">Clear</button></div>
  </section>
  <section>
    <b class="km-nearest"></b><div class="km-archetypes"></div>
    <b class="km-advice"></b><select class="km-recommended" size="2" aria-label="Recommended"></select>
    <div class="km-row"><button class="km-take">Add this</button></div>
  </section>
</div>`;

export default widget("deck-builder", BODY, (panel) => {
  const [search, found] = [panel.$(".km-search"), panel.$(".km-found")];
  const [text, recommended] = [panel.$("textarea"), panel.$(".km-recommended")];
  let presses = 0; // how many presses the text in the box takes in
  // With no card, the kernel takes the first that the search finds, which may not be on show yet.
  const addFound = (copies) =>
    panel.send("add", found.query === search.value ? found.value : "", copies);
  const addRecommended = () => recommended.value && panel.send("add", recommended.value, 1);
  search.oninput = () => panel.ask("search", search.value);
  text.oninput = () => panel.send("type", text.value, presses);
  for (const button of panel.$$("[data-copies]"))
    button.onclick = () => addFound(+button.dataset.copies);
  for (const button of panel.$$("[data-press]"))
    button.onclick = () => panel.send(button.dataset.press);
  panel.$("[data-press=clear]").addEventListener("click", () => (text.value = ""));
  panel.$(".km-take").onclick = recommended.ondblclick = addRecommended;
  found.ondblclick = () => addFound(1);
  const onEnter = (action) => (event) => {
    if (event.key === "Enter" && !event.shiftKey) action();
  };
  search.onkeydown = found.onkeydown = onEnter(() => addFound(1));
  recommended.onkeydown = onEnter(addRecommended);

  /** Stay on the chosen card while the list is the same, and otherwise go to the top. */
  function offer(select, cards, have) {
    fill(select, cards, (card) => h("option", { value: card }));
    cards.forEach((card, n) =>
      write(select[n], card + (Object.hasOwn(have, card) ? ` (you have ${have[card]})` : "")),
    );
    if (select.selectedIndex < 0) select.selectedIndex = select.scrollTop = 0;
  }

  return {
    take(view) {
      if (text.value !== view.text) text.value = view.text;
      presses = view.presses;
      found.query = view.query;
      offer(found, view.found, view.have);
      offer(recommended, view.recommended, view.have);
      const furthest = view.archetypes.at(-1)?.[1] ?? null;
      fill(panel.$(".km-archetypes"), view.archetypes, ([name, distance]) => {
        const style = `--bar: ${(100 * distance) / (furthest || 1)}%`;
        return h("p", { style, title: name }, h("b", {}, distance?.toFixed(2) ?? ""), name);
      });
      const nearest = furthest === null ? "Archetypes" : "Distance to each archetype";
      const heading = view.archetypes.length ? nearest : "Archetypes need your prepare_data";
      write(panel.$(".km-nearest"), heading);
      write(panel.$(".km-advice"), view.title);
      write(panel.$(".km-title"), `Your deck: ${view.count}`);
      panel.$(".km-title").classList.toggle("wrong", view.faulty);
    },
  };
});
