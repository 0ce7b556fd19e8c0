// What every widget shares: its frame, its settings, its news, and the line to the kernel.

const PATIENCE = 500; // ms before we say that the kernel has not answered
const AFTER_PAINT = 60; // ms for which a mention waits, so that the picture comes first
const REST = 2500; // ms without a change before the still picture is taken again

/** An element. Children that are strings stay text. */
export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Bytes from the kernel, as a typed array. */
export function numbers(bytes, Type = Uint8Array) {
  return new Type(bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.byteLength));
}

export function write(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

/** Make the children anew, but only if what they show has changed, so that focus and clicks survive. */
export function fill(element, items, make) {
  const key = JSON.stringify(items);
  if (element.shows !== key) element.replaceChildren(...items.map(make));
  element.shows = key;
}

class Panel {
  pending = []; // gestures that the kernel has not yet answered, oldest first
  held = false; // whether a hand is on the picture
  #sender = Math.random().toString(36).slice(2);
  #sent = 0;
  #outbox = [];
  #timers = {};
  #stop = new AbortController();

  constructor(model, el, name, body) {
    this.model = model;
    this.root = h("div", { className: `km km-${name}` });
    this.root.innerHTML = `<div class="km-frame">
      <div class="km-row"><span class="km-settings"></span>
        <button class="km-expand" aria-label="Full screen" title="Full screen">
          <svg viewBox="0 0 12 12"><path d="M1 4V1h3M8 1h3v3M11 8v3H8M4 11H1V8"/></svg></button></div>
      ${body}
      <div class="km-news" role="status"><p class="km-waiting"></p><div></div></div>
      <p class="km-summary"></p>
      <details class="km-printed" hidden><summary>What your code printed</summary><pre></pre></details>
    </div>`;
    const still = `#${model.get("view").still}`;
    const hide = `${still}, .jp-OutputArea-child:has(${still}) { display: none }`;
    el.append(this.root, h("style", {}, hide));
    this.$(".km-expand").onclick = () =>
      document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen();
    // Jupyter has shortcuts on plain keys: X would cut the cell. It gets only the others.
    const guard = ({ target, key, ctrlKey, metaKey, shiftKey }) => {
      const theirs = ctrlKey || metaKey || (shiftKey && key === "Enter");
      if (this.root.contains(target)) target.toggleAttribute("data-lm-suppress-shortcuts", !theirs);
    };
    addEventListener("keydown", guard, { capture: true, signal: this.#stop.signal });
    // JupyterLab cancels what Enter does in any box of a cell: a new line, or applying a number.
    this.root.addEventListener("beforeinput", (event) => event.stopPropagation(), true);
  }

  $ = (selector) => this.root.querySelector(selector);
  $$ = (selector) => [...this.root.querySelectorAll(selector)];

  /** Whether the picture is ahead of the kernel, whose state would then undo what a person did. */
  get ahead() {
    return this.held || this.pending.some((gesture) => !gesture.quiet);
  }

  /** Report a gesture. The kernel takes them all, in order, however busy it is now. */
  send(...gesture) {
    this.#post(gesture, false);
    this.#timers.waiting ??= setTimeout(() => this.#wait(true), PATIENCE);
  }

  /** Ask to see something. States that arrive meanwhile are still worth showing. */
  ask(...gesture) {
    this.send(...gesture);
    this.pending.at(-1).quiet = true;
  }

  /** Report a gesture whose result is on show already. */
  mention(...gesture) {
    this.#post(gesture, true);
  }

  later(name, action, delay) {
    clearTimeout(this.#timers[name]);
    this.#timers[name] = setTimeout(action, delay);
  }

  #post(gesture, quiet) {
    const id = `${this.#sender}-${this.#sent++}`;
    this.pending.push({ id, quiet });
    this.root.ariaBusy = true;
    this.#outbox.push({ id, gesture });
    const flush = () => this.#outbox.splice(0).forEach((message) => this.model.send(message));
    if (!quiet || gesture[0] === "more") flush();
    else if (this.#outbox.length === 1) this.later("flush", flush, AFTER_PAINT);
  }

  #wait(waiting) {
    const words =
      "Waiting for the kernel, which will catch up. If it was restarted, run this cell again.";
    write(this.$(".km-waiting"), waiting ? words : "");
    if (!waiting) this.#timers.waiting = clearTimeout(this.#timers.waiting);
  }

  /** Call `take` with each new state, and `paint` when the size or the theme changes. */
  start({ take, paint = () => {} }) {
    this.take = take;
    const restyle = () => {
      const style = getComputedStyle(this.$(".km-frame"));
      const colour = (name) => style.getPropertyValue(`--${name}`).trim();
      const named = ["ink", "soft", "paper", "rule", "accent", "alarm", "grey"];
      this.look = Object.fromEntries(named.map((name) => [name, colour(name)]));
      this.look.clusters = Array.from({ length: 10 }, (_, j) => colour(`c${j}`));
      this.look.em = parseFloat(style.fontSize) || 13;
      this.look.font = style.fontFamily;
    };
    const repaint = () => {
      restyle();
      if (this.root.offsetWidth) paint();
    };
    const size = new ResizeObserver(repaint);
    // JupyterLab hides its shell as it changes theme. Observing afresh paints once it is shown.
    const theme = new MutationObserver(() => {
      size.unobserve(this.root);
      size.observe(this.root);
    });
    size.observe(this.root);
    theme.observe(document.body, {
      attributeFilter: ["data-jp-theme-name", "data-jp-theme-light"],
    });
    const rest = () => (this.ahead ? restLater() : this.mention("rest"));
    const restLater = () => this.later("rest", rest, REST);
    for (const part of ["view", "scene", "frames"]) this.model.on(`change:${part}`, restLater);
    let due = null;
    this.model.on("change", () => {
      const answered = this.pending.findIndex(({ id }) => id === this.model.get("done"));
      this.pending.splice(0, answered + 1);
      due ||= Promise.resolve().then(() => {
        due = null;
        this.refresh();
      });
    });
    restyle();
    this.refresh();
    return () => {
      [size, theme].forEach((observer) => observer.disconnect());
      Object.values(this.#timers).forEach(clearTimeout);
      this.#stop.abort();
    };
  }

  refresh() {
    if (this.ahead) return;
    const view = this.model.get("view");
    this.#wait(false);
    this.take(view, this.model.get("scene"));
    this.#showControls(view.controls);
    const news = [...(view.refusal ? [["wrong", view.refusal]] : []), ...view.news];
    fill(this.$(".km-news div"), news, ([tone, words]) => h("p", { className: tone }, words));
    write(this.$(".km-summary"), this.model.get("scene").summary ?? "");
    write(this.$(".km-printed pre"), view.printed);
    this.$(".km-printed").hidden = !view.printed;
    this.root.ariaBusy = view.working || this.pending.length > 0;
    if (view.working && !this.pending.length) this.mention("more");
  }

  #showControls(controls) {
    const kinds = controls.map(({ value, ...kind }) => kind);
    fill(this.$(".km-settings"), kinds, ({ name, options, min, max }) => {
      const input = options
        ? h("select", {}, ...options.map((option) => h("option", {}, option)))
        : h("input", { type: "number", min, max });
      input.ariaLabel = name;
      input.oninput = () => (input.typing = !options);
      input.onblur = () => (input.typing = false);
      input.onchange = () => {
        input.typing = false;
        this.send("choose", name, options ? options[input.selectedIndex] : parseFloat(input.value));
      };
      return h("label", {}, name, input);
    });
    this.$$(".km-settings label > *").forEach((input, n) => {
      if (!input.typing && input.value !== String(controls[n].value))
        input.value = controls[n].value;
    });
  }
}

/** A module for anywidget. `setUp(panel)` wires the body up, and returns `take` and `paint`. */
export function widget(name, body, setUp) {
  return {
    render({ model, el }) {
      const panel = new Panel(model, el, name, body);
      return panel.start(setUp(panel));
    },
  };
}
