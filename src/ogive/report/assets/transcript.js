// One trial's transcript, over the page.
const LEAD_CHARS = 2000; // A third as many for a key, or on a phone.
const LEAD_LINES = 22;
let openTrial = "";

// The one way to a transcript. It gives { whole, lead, rest }, or null where there is none to be had.
// `lead` and `rest` are lists of [kind, heading, text]. A trial has `id`, and `study`, which counts from 1.
ogive.fetchTranscript = async (trial) => {
  const { transcripts, texts } = trialList.data;
  if (!transcripts[trial.place]) return null;
  const [whole, ...lists] = transcripts[trial.place];
  const [lead, rest] = lists.map((passages) => passages.map((numbers) => numbers.map((number) => texts[number])));
  return { whole, lead, rest };
};

// A long text loses its middle until the reader asks. A question at its end is never in that middle.
function leadText(kind, text) {
  const lines = text.split("\n");
  const question = kind === "prompt" ? text.lastIndexOf("\nQuestion:") + 1 : 0;
  const marked = (from) => {
    if (!question) return [text.slice(from)];
    const end = (text + "\n\n").indexOf("\n\n", question);
    return [text.slice(from, question), element("mark", "", text.slice(question, end)), text.slice(end)];
  };
  const body = element("pre", "", ...marked(0));
  const head = Math.min(lines.slice(0, 6).join("\n").length, 320);
  const tail = question || text.length - Math.min(lines.slice(-8).join("\n").length, kind === "key" ? 0 : 600);
  const short = text.length <= (kind === "key" || innerWidth < 700 ? LEAD_CHARS / 3 : LEAD_CHARS) && lines.length <= LEAD_LINES;
  if (short || tail - head < 100) return body;
  const more = element("button", "plain more", `… show ${count(tail - head)} more characters …`);
  more.addEventListener("click", () => {
    body.replaceChildren(...marked(0));
    body.tabIndex = -1;
    body.focus({ preventScroll: true });
  });
  body.replaceChildren(text.slice(0, head), more, ...marked(tail));
  return body;
}

function leadPassage([kind, heading, text]) {
  return element("div", kind, element("h4", "", heading), text ? leadText(kind, text) : element("p", "soft", "(blank)"));
}

function passage([kind, heading, text]) {
  if (!text && kind !== "reply") return element("p", "soft", heading);
  const body = text ? element("pre", "", text) : element("p", "soft", "(blank)");
  const part = element("details", kind, element("summary", "", heading), body);
  part.open = !["record", "result"].includes(kind) || text.length < (kind === "result" ? 1500 : 300);
  return part;
}

function transcriptParts(trial, transcript) {
  const score = trial.score === null ? "no score" : `score ${scoreText(trial)}`;
  const lack = transcript ? "This transcript is shortened." : "This transcript is not on the card.";
  const command = element("code", "", `ogive show ${trial.folder} ${trial.id}`);
  const [task, ...answers] = (transcript?.lead ?? []).map(leadPassage);
  return [
    element("p", "verdict", element("i", trial.outcome), element("b", "", trial.outcome), `, ${score}. ${trial.reason}`),
    task ? element("div", "lead", task, element("div", "", ...answers)) : "",
    transcript?.whole ? "" : element("p", "soft", `${lack} For all of it, run `, command),
    transcript?.rest.length ? element("h4", "rest", "The rest of the record") : "",
    ...(transcript?.rest ?? []).map(passage),
  ];
}

async function showTranscript(settings) {
  const dialog = byId("transcript");
  const wanted = ({ id, study }) => String(id) === settings.get("trial") && String(study) === (settings.get("study") ?? "1");
  const trial = settings.has("trial") && !trialList.data?.public && trialList.trials.find(wanted);
  if (!trial) {
    openTrial = "";
    return dialog.close();
  }
  const place = trialList.matching.indexOf(trial);
  for (const [id, step] of [["earlier", -1], ["later", 1]]) {
    const other = place >= 0 && trialList.matching[place + step];
    arm(byId(id), other && (() => change(trialSettings(other), { replace: true })));
  }
  // New content leaves an open transcript as the reader has it, unless its verdict has changed.
  const name = JSON.stringify([trial.study, trial.id, trial.outcome, trial.reason]);
  if (name === openTrial) return;
  openTrial = name;
  const where = [trial.family, trial.level !== null && `level ${trial.level}`, trial.item && `item ${trial.item}`];
  byId("transcript-title").textContent = `Trial ${trial.id}: ${trial.player} on ${where.filter(Boolean).join(", ")}`;
  byId("passages").replaceChildren(element("p", "soft", "Loading…"));
  if (!dialog.open) {
    dialog.showModal();
    byId("close").focus();
  }
  const transcript = await ogive.fetchTranscript(trial).catch(() => null);
  if (name !== openTrial) return;
  byId("passages").replaceChildren(...transcriptParts(trial, transcript));
  byId("passages").scrollTop = 0;
}

// Closing undoes the step that opened it, so that Back does not open it again.
function closeTranscript() {
  if (byId("transcript").open || !openTrial) return;
  openTrial = "";
  if (HAS_ADDRESS && history.state?.opened) history.back();
  else change({ trial: "", study: "" }, { replace: true });
}

byId("transcript").addEventListener("close", closeTranscript);
byId("close").addEventListener("click", () => byId("transcript").close());
parts.push({ show: showTranscript });
