// The reader's view: a section and some settings, kept in the address as #section?name=value.
// A control with a name mirrors the setting of that name, and each part of the page draws itself from the view.
"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const count = (number) => number.toLocaleString("en");

// A notebook's frame has no address of its own, so there the view is kept here alone.
const HAS_ADDRESS = window === window.top;
const LANDMARKS = "section[id], .overview, figure[data-name], #list:not([hidden] *)"; // What new content is lined up by.
const CONTROLS = "select[name]";
const parts = []; // Each has show(settings), and may have load(), which reads new content.
let view = parsed(HAS_ADDRESS ? location.hash : "");

function parsed(address) {
  const [section, ...query] = address.slice(1).split("?");
  return { section, settings: new URLSearchParams(query.join("?")) };
}

// Whatever comes from a study goes in as text, never as markup.
function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function showView() {
  const unfolded = view.settings.getAll("open");
  for (const folded of all("details[id]")) folded.open = unfolded.includes(folded.id);
  for (const part of parts) part.show(view.settings);
}

function record({ replace = false, state = {} } = {}) {
  if (!HAS_ADDRESS) return;
  const query = String(view.settings);
  const address = `#${view.section}${query && "?"}${query}`;
  if (replace || address === location.hash) history.replaceState(history.state ?? state, "", address);
  else history.pushState(state, "", address);
}

// Changes some settings, as a step that Back undoes unless `replace` is set. An empty value removes one.
function change(settings, { section = view.section, ...options } = {}) {
  view.section = section;
  for (const [name, value] of Object.entries(settings)) {
    if (value) view.settings.set(name, value);
    else view.settings.delete(name);
  }
  record(options);
  showView();
}

function goToSection() {
  const section = byId(view.section);
  if (!section) return;
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

function cleared(section) {
  return { page: "", ...Object.fromEntries(all(CONTROLS, section).map(({ name }) => [name, ""])) };
}

// A link with settings replaces those of its section. One to a trial opens it over the reader's place.
function follow(address) {
  const { section, settings } = parsed(address);
  const given = Object.fromEntries(settings);
  if (given.trial) return change({ study: "", ...given }, { state: { opened: true } });
  change(String(settings) ? { ...cleared(byId(section)), ...given } : {}, { section });
  goToSection();
}

function loadContent() {
  for (const control of all("[data-needs-script]")) control.hidden = false;
  for (const part of parts) part.load?.();
  showView();
}

// The browser puts the reader back where they were, except on an address that they have just arrived at.
function arrive() {
  if (history.state) return;
  if (HAS_ADDRESS) history.replaceState({}, "");
  goToSection();
}

// A function that finds the same element again in new content: by the nearest id, and its place there.
function finder(node) {
  const holder = node.closest("[id]");
  const place = all(node.localName, holder ?? document).indexOf(node);
  return () => {
    const within = holder ? byId(holder.id) : document;
    return node === holder ? within : within && all(node.localName, within)[place];
  };
}

// Shows a newer copy of the whole page, given as HTML, and keeps the reader's view, place and focus.
function replaceContent(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const focused = finder(document.activeElement);
  const landmark = scrollY ? all(LANDMARKS).findLast((each) => each.getBoundingClientRect().top < innerHeight / 2) : null;
  const [top, scrolled] = [landmark?.getBoundingClientRect().top, scrollY];
  const sideways = all(".scroll").filter((box) => box.scrollLeft).map((box) => [finder(box), box.scrollLeft]);
  const note = all("[popover]").find((each) => each.matches(":popover-open"));
  for (const selector of ["body > header", "body > main", "#terms"]) {
    document.querySelector(selector)?.replaceWith(fresh.querySelector(selector));
  }
  document.title = fresh.title;
  loadContent();
  const name = (each) => each.id || each.dataset.name || each.className;
  const moved = landmark && all(LANDMARKS).find((each) => name(each) === name(landmark));
  scrollTo(0, moved ? scrollY + moved.getBoundingClientRect().top - top : scrolled);
  for (const [find, left] of sideways) find()?.scrollTo(left, 0);
  focused()?.focus({ preventScroll: true });
  if (note && document.activeElement.getAttribute("popovertarget") === note.id) document.activeElement.click();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"], [data-href]');
  if (!link || (HAS_ADDRESS && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
  event.preventDefault();
  follow(link.dataset.href ?? link.getAttribute("href"));
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches(CONTROLS)) return;
  change({ [target.name]: target.value, page: "" }, { section: target.closest("section, .lookup").id });
});

document.addEventListener("toggle", ({ target }) => {
  if (!target.matches("details[id]") || target.open === view.settings.getAll("open").includes(target.id)) return;
  view.settings.delete("open");
  for (const { id } of all("details[id][open]")) view.settings.append("open", id);
  record({ replace: true });
}, true);

addEventListener("popstate", () => {
  if (!HAS_ADDRESS) return;
  view = parsed(location.hash);
  showView();
  arrive();
});

addEventListener("DOMContentLoaded", () => {
  loadContent();
  arrive();
});

// What a page that updates itself may call, or replace.
window.ogive = { replaceContent };
