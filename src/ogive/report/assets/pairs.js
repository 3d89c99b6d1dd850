// Looking up one pair of players, on the comparison page.
const FIRST_ITEMS = 12;
let lookups = [];

function itemList(heading, items) {
  if (!items.length) return "";
  const names = element("ul", "items", ...items.slice(0, FIRST_ITEMS).map((item) => element("li", "", item)));
  const more = element("button", "plain", `Show all ${count(items.length)}`);
  more.addEventListener("click", () => {
    for (const item of items.slice(FIRST_ITEMS)) names.append(element("li", "", item));
    names.tabIndex = -1;
    names.focus({ preventScroll: true });
    more.remove();
  });
  const title = element("h4", "", `${heading} ${count(items.length)} ${items.length === 1 ? "item" : "items"}`);
  return element("div", "", title, names, items.length > FIRST_ITEMS ? more : "");
}

function differingItems({ players, items, scores, passFail }, first, second) {
  if (!scores) return [element("p", "soft", "There are too many items for this page to list. Choose fewer with --players.")];
  const higher = (a, b) => items.flatMap((item, at) => {
    const [own, other] = [scores[a][at], scores[b][at]];
    if (own === null || other === null || own <= other) return [];
    return passFail ? item : `${item} (${Number(own.toPrecision(4))} against ${Number(other.toPrecision(4))})`;
  });
  const heading = (a) => (passFail ? `Only ${players[a]} passed` : `${players[a]} is higher on`);
  return [element("div", "differing", ...[[first, second], [second, first]].map(([a, b]) => itemList(heading(a), higher(a, b))))];
}

function pairFacts({ players, verdicts }, [a, b, gap, verdict, p, holm]) {
  const facts = [["gap", `${players[a]} minus ${players[b]} is ${gap}`]];
  if (p) facts.push(["p", `${p} alone, and ${holm} after Holm's correction`]);
  const sentence = verdicts[verdict].replace(/\{([ab])\}/g, (_, name) => players[name === "a" ? a : b]);
  const list = facts.flatMap(([name, fact]) => [element("dt", "", name), element("dd", "", fact)]);
  return [element("p", "", element("b", "", sentence)), element("dl", "", ...list)];
}

function showPair({ box, data }, settings) {
  const [first, second] = all("select", box).map((menu, place) => {
    const chosen = data.players.indexOf(settings.get(menu.name));
    return (menu.selectedIndex = chosen < 0 ? place : chosen);
  });
  const [answer, items] = all(".answer", box);
  if (box.dataset.shown === `${first} ${second}`) return;
  box.dataset.shown = `${first} ${second}`;
  const pairs = data.pairs.filter(([a, b]) => (a === first && b === second) || (a === second && b === first));
  if (!pairs.length) {
    answer.replaceChildren(element("p", "", first === second ? "Choose two different players." : "These two were not compared."));
    return items.replaceChildren();
  }
  const shared = pairs[0].at(-1);
  const lists = differingItems(data, first, second);
  const differ = !data.scores || lists[0].childElementCount;
  answer.replaceChildren(...pairs.flatMap((pair) => pairFacts(data, pair)));
  const scope = `They share ${count(shared)} ${shared === 1 ? "item" : "items"}${shared && !differ ? ", and differ on none" : ""}.`;
  items.replaceChildren(element("p", "soft", scope), ...lists);
}

parts.push({
  load() {
    lookups = all(".lookup").map((box) => ({ box, data: JSON.parse(box.querySelector("script").textContent) }));
  },
  show(settings) {
    for (const lookup of lookups) showPair(lookup, settings);
  },
});
