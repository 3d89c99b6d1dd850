// Puts a term's meaning beside the term. Without this, the browser shows it in the middle of the window.
const GUTTER = 8;
let lastTerm = null;

function placeMeaning() {
  const note = lastTerm?.popoverTargetElement;
  if (!note?.matches(":popover-open")) return;
  const [term, size] = [lastTerm.getBoundingClientRect(), note.getBoundingClientRect()];
  const left = Math.min(term.left, document.documentElement.clientWidth - size.width - GUTTER);
  const fitsBelow = term.bottom + size.height + GUTTER < innerHeight || term.top < size.height + GUTTER;
  const top = fitsBelow ? term.bottom + 4 : term.top - size.height - 4;
  Object.assign(note.style, { margin: 0, inset: `${top}px auto auto ${Math.max(left, GUTTER)}px` });
}

document.addEventListener("click", (event) => {
  const term = event.target.closest("[popovertarget]");
  if (!term) return;
  // Another use of an open term moves its meaning there, where the browser would close it.
  if (term !== lastTerm && term.popoverTargetElement.matches(":popover-open")) event.preventDefault();
  lastTerm = term;
  requestAnimationFrame(placeMeaning);
});

document.addEventListener("keyup", ({ key }) => {
  const note = lastTerm?.popoverTargetElement;
  if (key === "Tab" && document.activeElement !== lastTerm && note?.matches(":popover-open")) note.hidePopover();
});

addEventListener("scroll", placeMeaning, true);
addEventListener("resize", placeMeaning);
