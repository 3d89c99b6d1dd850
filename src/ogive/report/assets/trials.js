// The trial list and the transcript view. Everything from the study goes in as text, never as markup.
const PAGE = 25;
const FOLDED = new Set(["prompt", "record"]);
const byId = (id) => document.getElementById(id);

function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function trialBrowser(data) {
  const trials = data.trials
    .map(([row, id, level, outcome, score, tokens, cost, reason], place) => ({
      ...data.rows[row], row, id, level, score, tokens, cost,
      outcome: data.outcomes[outcome],
      reason: data.reasons[reason] ?? "(left out to save room)",
      transcript: data.transcripts[place],
    }))
    .sort((a, b) => a.id - b.id || a.row - b.row);
  const form = byId("filters");
  const filters = form.elements;
  let start = 0;

  function offer(select, values) {
    const chosen = select.value;
    select.replaceChildren(new Option("any", ""), ...[...new Set(values)].map((value) => new Option(value, value)));
    select.value = chosen;
    if (select.selectedIndex < 0) select.value = "";
  }

  function offerLevels() {
    const inFamily = trials.filter((trial) => !filters.family.value || trial.family === filters.family.value);
    const levels = [...new Set(inFamily.map((trial) => trial.level))].sort((a, b) => a - b);
    offer(filters.low, levels);
    offer(filters.high, levels);
  }

  function matching() {
    const named = ["player", "family", "outcome"].map((name) => [name, filters[name].value]).filter(([, value]) => value);
    const [low, high] = [Number(filters.low.value || -Infinity), Number(filters.high.value || Infinity)];
    return trials.filter((trial) =>
      trial.level >= low && trial.level <= high && named.every(([name, value]) => trial[name] === value));
  }

  function line(trial) {
    const opener = element("button", trial.transcript ? "plain" : "plain bare", String(trial.id));
    opener.setAttribute("aria-label", `Open trial ${trial.id}`);
    opener.addEventListener("click", () => open(trial));
    const outcome = element("span", "", element("i", trial.outcome), trial.outcome);
    const cells = [
      data.public ? String(trial.id) : opener, trial.player, trial.family, String(trial.level), outcome,
      scoreText(trial), trial.tokens?.toLocaleString("en") ?? "–", trial.cost,
    ];
    if (!data.public) cells.push(opening(trial.reason));
    return element("tr", "", ...cells.map((cell) => element("td", "", cell)));
  }

  function show(from) {
    const found = matching();
    const page = found.slice(from, from + PAGE);
    const count = (number) => number.toLocaleString("en");
    start = from;
    byId("list").tBodies[0].replaceChildren(...page.map(line));
    byId("matches").textContent = found.length
      ? `${count(from + 1)} to ${count(from + page.length)} of ${count(found.length)} matching.`
      : "No trial matches.";
    byId("previous").disabled = from === 0;
    byId("next").disabled = from + PAGE >= found.length;
  }

  function open(trial) {
    const [whole, passages] = trial.transcript ?? [false, []];
    const lack = trial.transcript ? "This transcript is shortened." : "This transcript is not on the card.";
    const command = element("code", "", `ogive show ${trial.folder} ${trial.id}`);
    const score = trial.score === null ? "no score" : `score ${scoreText(trial)}`;
    byId("transcript-title").textContent = `Trial ${trial.id}: ${trial.player} on ${trial.family}, level ${trial.level}`;
    byId("passages").replaceChildren(
      element("p", "verdict", element("i", trial.outcome), element("b", "", trial.outcome), `, ${score}. ${trial.reason}`),
      whole ? "" : element("p", "soft", `${lack} For all of it, run `, command),
      ...passages.map((numbers) => passage(...numbers.map((number) => data.texts[number]))),
    );
    byId("transcript").showModal();
    byId("transcript").scrollTop = 0;
  }

  function follow(query) {
    const row = data.rows[query.get("row")];
    if (!row) return;
    const trial = trials.find((each) => `${each.row} ${each.id}` === `${query.get("row")} ${query.get("trial")}`);
    filters.player.value = row.player;
    filters.family.value = row.family;
    filters.outcome.value = query.get("outcome") ?? "";
    offerLevels();
    for (const end of ["low", "high"]) filters[end].value = query.has(end) ? String(Number(query.get(end))) : "";
    show(0);
    if (trial && !data.public) open(trial);
  }

  offer(filters.player, data.rows.map((row) => row.player));
  offer(filters.family, data.rows.map((row) => row.family));
  offer(filters.outcome, data.outcomes);
  offerLevels();
  show(0);
  const refresh = () => { offerLevels(); show(0); };
  form.addEventListener("change", refresh);
  form.addEventListener("reset", () => setTimeout(refresh));
  byId("previous").addEventListener("click", () => show(start - PAGE));
  byId("next").addEventListener("click", () => show(start + PAGE));
  byId("close").addEventListener("click", () => byId("transcript").close());
  return follow;
}

function opening(reason) {
  const start = reason.split("\n")[0].slice(0, 160);
  return start === reason ? reason : `${start} …`;
}

function scoreText({ score }) {
  if (score === null) return "–";
  return String(Math.floor(score * 1000 + 1e-6) / 1000); // Rounded down, so that only full marks read as 1.
}

function passage(kind, heading, text) {
  if (!text && kind !== "reply") return element("p", "soft", heading);
  const body = text ? element("pre", "", text) : element("p", "soft", "(blank)");
  const part = element("details", kind, element("summary", "", heading), body);
  part.open = !FOLDED.has(kind) || text.length < 300;
  return part;
}

const followQuery = byId("trial-data") && trialBrowser(JSON.parse(byId("trial-data").textContent));

function go(address) {
  const [name, query] = address.slice(1).split("?");
  const section = byId(name);
  if (!section) return;
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
  if (query) followQuery?.(new URLSearchParams(query));
}

// In a notebook's frame a link would load the notebook's own address, so there it is followed here alone.
document.addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (address && (window !== window.top || address === location.hash)) {
    event.preventDefault();
    go(address);
  }
});
addEventListener("hashchange", () => go(location.hash));
go(location.hash);
