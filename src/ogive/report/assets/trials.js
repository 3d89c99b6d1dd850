// The list of trials, and its filters.
const PAGE = 25;
const trialList = { data: null, trials: [], matching: [] };

function readTrials() {
  const data = byId("trial-data") && JSON.parse(byId("trial-data").textContent);
  trialList.data = data;
  trialList.trials = (data?.trials ?? [])
    .map(([row, id, level, outcome, score, tokens, cost, reason, item], place) => {
      const { player, family, study, folder } = data.rows[row];
      return {
        player, family, study, folder, place, id, level, item, score, tokens, cost,
        outcome: data.outcomes[outcome],
        reason: data.reasons[reason] ?? "(left out to save room)",
      };
    })
    .sort((a, b) => a.id - b.id || a.study - b.study);
}

function offer(menu, values, chosen, labels = new Map()) {
  const offered = ["", ...values.map(String)];
  if (menu.length !== offered.length || offered.some((value, at) => menu[at].value !== value)) {
    menu.replaceChildren(...offered.map((value) => new Option(labels.get(value) ?? (value || "any"), value)));
  }
  menu.value = offered.includes(String(chosen)) ? chosen : "";
  return menu.value;
}

// Sets the menus from the view, and returns the trials that they let through.
function filtered(settings) {
  const { data } = trialList;
  const menus = byId("filters").elements;
  let found = trialList.trials;
  for (const name of ["player", "family"]) {
    const chosen = offer(menus[name], [...new Set(data.rows.map((row) => row[name]))], settings.get(name));
    if (chosen) found = found.filter((trial) => trial[name] === chosen);
  }
  // Only the levels that these trials have. A bound that is not among them moves inwards to one that is.
  const levels = [...new Set(found.map(({ level }) => level))].filter((level) => level !== null).sort((a, b) => a - b);
  const bound = (name) => Number(settings.get(name) || NaN);
  const low = offer(menus.low, levels, levels.find((level) => level >= bound("low")));
  const high = offer(menus.high, levels, levels.findLast((level) => level <= bound("high")));
  for (const menu of [menus.low, menus.high]) menu.closest("label").hidden = !levels.length;
  if (low) found = found.filter(({ level }) => level !== null && level >= Number(low));
  if (high) found = found.filter(({ level }) => level !== null && level <= Number(high));

  const labels = new Map([["failed", "any failure"], ["unscored", "no score"]]);
  const outcome = offer(menus.outcome, [...Object.keys(data.groups), ...data.outcomes], settings.get("outcome"), labels);
  const wanted = data.groups[outcome] ?? [outcome];
  return outcome ? found.filter((trial) => wanted.includes(trial.outcome)) : found;
}

function trialSettings(trial) {
  return { trial: String(trial.id), study: trial.study > 1 ? String(trial.study) : "" };
}

function trialLine(trial, columns) {
  const opener = element("button", "plain", String(trial.id));
  opener.setAttribute("aria-label", `Open trial ${trial.id}`);
  opener.addEventListener("click", () => change(trialSettings(trial), { section: "trials", state: { opened: true } }));
  const cells = {
    trial: trialList.data.public ? String(trial.id) : opener,
    player: trial.player,
    family: trial.family,
    level: String(trial.level ?? "–"),
    item: trial.item ?? "–",
    outcome: element("span", "", element("i", trial.outcome), trial.outcome),
    score: scoreText(trial),
    tokens: trial.tokens === null ? "–" : count(trial.tokens),
    cost: trial.cost,
    reason: opening(trial.reason),
  };
  return element("tr", "", ...columns.map((heading) => {
    const cell = element("td", heading.className, cells[heading.dataset.field]);
    cell.classList.toggle("absent", cell.textContent === "–");
    cell.dataset.label = heading.textContent;
    return cell;
  }));
}

function opening(reason) {
  const start = reason.split("\n")[0].slice(0, 160);
  return start === reason ? reason : `${start} …`;
}

function scoreText({ score }) {
  if (score === null) return "–";
  return String(Math.floor(score * 1000 + 1e-6) / 1000); // Rounded down, so that only full marks read as 1.
}

// The first release's links give a row by its place, as in #trials?row=2.
function nameRow(settings) {
  const row = trialList.data.rows[parseInt(settings.get("row"))];
  if (!row) return;
  settings.delete("row");
  settings.set("player", row.player);
  settings.set("family", row.family);
  if (settings.has("trial") && row.study > 1) settings.set("study", row.study);
  record({ replace: true, state: null }); // With no state, the reader is still taken to the section.
}

function showTrials(settings) {
  if (!trialList.data) return;
  nameRow(settings);
  const found = (trialList.matching = filtered(settings));
  const pages = Math.max(Math.ceil(found.length / PAGE), 1);
  const page = Math.min(Math.max(parseInt(settings.get("page")) || 1, 1), pages);
  const from = (page - 1) * PAGE;
  const shown = found.slice(from, from + PAGE);
  const list = byId("list");
  // Lines that stay are left alone, so that focus returns to the one from which a transcript was opened.
  const places = shown.map(({ place }) => place).join();
  if (list.dataset.places !== places) {
    list.tBodies[0].replaceChildren(...shown.map((trial) => trialLine(trial, all("th", list))));
    list.dataset.places = places;
  }
  byId("matches").textContent = found.length
    ? `${count(from + 1)} to ${count(from + shown.length)} of ${count(found.length)} matching.`
    : "No trial matches.";
  for (const [button, to] of [[byId("previous"), page - 1], [byId("next"), page + 1]]) {
    arm(button, to >= 1 && to <= pages && (() => change({ page: to > 1 ? String(to) : "" }, { section: "trials" })));
  }
  arm(byId("clear"), () => change(cleared(byId("trials")), { section: "trials" }));
}

// A button with nothing to do is not disabled, which would lose the keyboard's place.
function arm(button, action) {
  button.onclick = action || null;
  button.setAttribute("aria-disabled", String(!action));
}

parts.push({ load: readTrials, show: showTrials });
