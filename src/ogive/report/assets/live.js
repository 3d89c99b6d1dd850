// Follows a run: asks the server for its state, and shows each newer page once that would disturb nothing.
const POLL_MS = 1000;
const OLD_SECONDS = 10;
const live = { state: null, connected: true, paused: false, held: false, pressed: false, choosing: false };

async function fetched(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

ogive.fetchTranscript = async ({ id }) => (await fetched(`trials/${id}`)).json();

function duration(seconds) {
  const whole = Math.max(Math.round(seconds), 0);
  if (whole < 90) return `${whole} s`;
  if (whole < 5400) return `${Math.round(whole / 60)} min`;
  return whole < 172800 ? `${Math.round(whole / 3600)} h` : `${Math.round(whole / 86400)} days`;
}

function liveNote() {
  if (!live.connected) return "ogive view does not answer. If you have started it again, open the new address.";
  if (live.paused) return "Updates are paused. The run is not.";
  if (live.state?.problem) return live.state.problem;
  if (live.held) return "An update waits until nothing is selected.";
  const { read_at: readAt } = live.state ?? {};
  if (!readAt || Date.now() / 1000 - readAt < OLD_SECONDS) return "";
  return `As of ${new Date(readAt * 1000).toLocaleTimeString()}. A large study is read less often.`;
}

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function showLive() {
  const heading = byId("run-state");
  const running = live.connected && Boolean(live.state?.running);
  if (!live.connected) write(heading, "Not connected");
  else if (live.state) write(heading, running ? "Running" : "Not running");
  heading.classList.toggle("running", running);
  write(byId("live-note"), liveNote());
  write(byId("pause"), live.paused ? "Resume" : "Pause");
  if (live.paused || !live.connected || !getSelection().isCollapsed) return;
  for (const time of all("#live time")) {
    write(time, time.dataset.form.replace("{}", duration((Date.now() - Date.parse(time.dateTime)) / 1000)));
  }
}

// New content would lose a click, close an open menu, or drop selected text. A transcript is never replaced.
function readerIsBusy() {
  const selection = getSelection();
  const selecting = !selection.isCollapsed && !byId("transcript").contains(selection.anchorNode);
  const menuIsOpen = CSS.supports("selector(:open)") ? document.querySelector("select:open") : live.choosing;
  live.held = selecting;
  return live.paused || live.pressed || selecting || Boolean(menuIsOpen);
}

async function poll() {
  live.state = await (await fetched("state")).json();
  live.held = false;
  if (String(live.state.version) === byId("live").dataset.version || readerIsBusy()) return;
  const html = await (await fetched("page")).text();
  if (!readerIsBusy()) ogive.replaceContent(html);
}

// A hidden or paused page asks for nothing, so the server does no work for it.
async function keepPolling() {
  if (!document.hidden && !live.paused) {
    live.connected = await poll().then(() => true, () => false);
    showLive();
  }
  setTimeout(keepPolling, POLL_MS);
}

document.addEventListener("click", ({ target }) => {
  if (target.id !== "pause") return;
  live.paused = !live.paused;
  showLive();
});
document.addEventListener("pointerdown", ({ target }) => {
  live.choosing = target.matches("select");
  live.pressed = !live.choosing; // A menu may keep the release to itself.
});
for (const name of ["pointerup", "pointercancel", "contextmenu"]) {
  document.addEventListener(name, () => (live.pressed = false));
}
for (const name of ["change", "focusout"]) document.addEventListener(name, () => (live.choosing = false));

parts.push({ load: showLive, show() {} });
addEventListener("DOMContentLoaded", keepPolling);
