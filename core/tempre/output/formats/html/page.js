"use strict";

// Users' words reach the page through textContent alone, so they are never markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const numbers = (list) => list.split(" ").map(Number);

function bringIntoView(item) {
  const panel = item.closest(".scroll");
  const box = item.getBoundingClientRect();
  const frame = panel.getBoundingClientRect();
  const shift = (from, to) =>
    box[from] < frame[from] + 30 || box[to] > frame[to] - 30
      ? (box[from] + box[to] - frame[from] - frame[to]) / 2
      : 0;
  panel.scrollBy({ top: shift("top", "bottom"), left: shift("left", "right") });
}

// The axis covers the rows in sight, so that a step is wide enough to see in a text of any length.
function followScrolling(list) {
  const panel = list.closest(".scroll");
  const times = (name) =>
    [...list.querySelectorAll("i")].map((bar) => Number(bar.style.getPropertyValue(name)));
  const [starts, ends] = [times("--start"), times("--end")];
  function fit() {
    const top = panel.getBoundingClientRect().top - list.getBoundingClientRect().top;
    const row = (y) => Math.max(Math.floor((y / list.offsetHeight) * starts.length), 0);
    const [first, stop] = [row(top), row(top + panel.clientHeight) + 1];
    list.style.setProperty("--from", starts[first]);
    list.style.setProperty("--span", Math.max(...ends.slice(first, stop)) - starts[first] || 1);
  }
  panel.addEventListener("scroll", fit);
  new ResizeObserver(fit).observe(panel);
}

function enliven(article) {
  const { names, relations } = JSON.parse(article.querySelector("script").textContent);
  const items = [...article.querySelectorAll(".event")];
  const edges = [...article.querySelectorAll("[data-ends]")];
  const details = article.querySelector(".relations .scroll");
  let held = null;

  function row(relation) {
    const percent = `${Math.round(100 * relation.probability)}%`;
    const meter = element("span", "", percent);
    meter.style.setProperty("--share", percent);
    const cells = [
      element("td", "source", names[relation.source]),
      element("td", "label", element("b", "", relation.label)),
      element("td", "target", names[relation.target]),
      element("td", "was", ...(relation.was ? ["was ", element("s", "", relation.was)] : [])),
      element("td", "probability", meter),
    ];
    const made = element("tr", relation.was ? "changed" : "", ...cells);
    made.dataset.sense = relation.sense;
    made.dataset.pair = `${relation.source} ${relation.target}`;
    return made;
  }

  function list(own, hint) {
    const table = element("table", "", ...own.map(row));
    details.replaceChildren(...(hint ? [element("p", "hint", hint)] : []), table);
    details.scrollTop = 0;
  }

  function highlight(chosen, senses, isLit, from) {
    article.classList.toggle("pointing", chosen.length > 0);
    for (const item of items) {
      const own = numbers(item.dataset.events);
      item.classList.toggle("chosen", own.some((number) => chosen.includes(number)));
      item.dataset.sense = own.map((number) => senses.get(number)).find(Boolean) ?? "";
      if (own.includes(chosen[0]) && !item.closest("section").contains(from)) bringIntoView(item);
    }
    for (const edge of edges) edge.classList.toggle("lit", isLit(numbers(edge.dataset.ends)));
  }

  function overview() {
    const changed = relations.map(([forward]) => forward).filter((relation) => relation.was);
    list(changed, changed.length
      ? "Decoding overruled the scorer on these pairs, so that the labels fit together."
      : "Decoding changed no label.");
    highlight([], new Map(), () => false);
  }

  function show(event, from) {
    const order = ["after", "within", "same", "around", "before", "caused", "causes", "vague"];
    const rank = (relation) => order.indexOf(relation.sense);
    const own = relations
      .map((both) => both.find((r) => r.source === event) ?? both.find((r) => r.target === event))
      .filter(Boolean)
      .sort((a, b) => rank(a) - rank(b) || b.probability - a.probability);
    list(own, own.length ? "" : `“${names[event]}” is paired with no other event.`);
    // A label without an inverse keeps its direction, so the other event may be its source.
    const opposite = { before: "after", after: "before" };
    const senses = new Map(own.reverse().filter((r) => r.sense !== "vague").map((r) =>
      r.source === event ? [r.target, r.sense] : [r.source, opposite[r.sense] ?? r.sense]));
    highlight([event], senses, (ends) => ends.includes(event), from);
  }

  function point(target) {
    if (held !== null) return;
    const item = target.closest(".event");
    const pair = target.closest("[data-pair]");
    if (item) {
      show(numbers(item.dataset.events)[0], item);
    } else if (pair) {
      const both = numbers(pair.dataset.pair);
      highlight(both, new Map(), (ends) => ends.every((end) => both.includes(end)), pair);
    } else if (article.classList.contains("pointing") && !details.contains(target)) {
      overview();
    }
  }

  // Clicking again lets go, after going through the other events on the same words.
  function hold(target) {
    if (details.contains(target)) return;
    const item = target.closest(".event");
    const own = item ? numbers(item.dataset.events) : [];
    held = own[own.indexOf(held) + 1] ?? null;
    if (held === null) overview();
    else show(held, item);
  }

  article.addEventListener("pointerover", ({ target }) => point(target));
  article.addEventListener("pointerleave", () => point(article));
  article.addEventListener("focusin", ({ target }) => point(target));
  article.addEventListener("click", ({ target }) => hold(target));
  article.addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter") hold(target);
    if (key === "Escape") hold(article);
  });
  overview();
}

document.addEventListener("DOMContentLoaded", () => {
  document.title = `${document.querySelector("h1")?.textContent ?? "No documents"} · tempre`;
  document.querySelectorAll("article").forEach(enliven);
  document.querySelectorAll(".timeline ol").forEach(followScrolling);
});
