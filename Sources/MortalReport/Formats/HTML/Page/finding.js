// One finding as a card. `follow` is called with a name that the reader wants to see more of.

const typesShown = 8;

function holderView(name, fullName, follow) {
  const node = button(".holder", () => follow(name), name);
  node.title = visible(`Show all that involves ${fullName}`);
  return node;
}

function stepView(step, card, follow) {
  // Of the links on one line, the one to break shows it, or else the first.
  const sharers = card.steps.filter((other) => isAt(other, step.place));
  const showsSource = step === (sharers.find((other) => other.isToBreak) ?? sharers[0]);
  const advice = card.rule === "dangling" ? "dangles" : "break here";
  const edge = step.edge !== undefined && element(
    "p.edge", {}, element("span.phrase", {}, step.edge),
    step.remarks.map((remark) => element("span.faint", {}, remark)),
    step.isToBreak && card.grade !== "toolchain" && element("span.tag", {}, advice));
  const item = element(
    "li", {}, element("div", {}, holderView(step.name, step.holder, follow),
      step.frames.map((frame) => element("p.frame.faint", {}, frame)), edge),
    showsSource && sourceView(isAt(step, card.place) ? card.place : step.place));
  item.classList.toggle("leads", Boolean(edge));
  item.classList.toggle("break", step.isToBreak);
  item.classList.toggle("guessed", step.remarks.includes("(guessed)"));
  return item;
}

const isAt = (step, place) => step.place && place && placeName(step.place) === placeName(place);

function chainView(card, follow) {
  const end = card.target && element(
    "li", {}, element("div", {}, holderView(card.target, card.target, follow)));
  return element(
    card.isLoop ? "ol.chain.loop" : "ol.chain",
    { ariaLabel: card.isLoop ? "A loop: the last link leads back to the first" : "A path" },
    card.steps.map((step) => stepView(step, card, follow)), end);
}

function keptView(card, follow) {
  const chip = (row) => button(
    ".kept", () => follow(row.name),
    row.count === 0 ? `a larger ${row.name} ` : `${grouped(row.count)} × ${row.name} `,
    element("span.faint", {}, byteCount(row.bytes)));
  const rows = [...card.keeps].sort((left, right) => right.isUsers - left.isUsers);
  const rest = rows.slice(typesShown);
  const more = button(".kept", () => {
    const chips = rest.map(chip);
    for (const added of chips) more.before(added);
    more.remove();
    chips[0].focus();
  }, `and ${counting(rest.length, "more type")}`);
  return [...rows.slice(0, typesShown).map(chip), rest.length > 0 && more];
}

function addressView(addresses) {
  const list = element("details", {}, element("summary", {}, grouped(addresses.length)));
  list.addEventListener("toggle", () => list.append(addresses.join(" ")), { once: true });
  return list;
}

const listView = (lines) => lines.length > 0 && lines.map((line) => element("p", {}, line));

function factsView(card, follow, namesPrograms) {
  const help = data.rules[card.rule];
  const facts = [
    ["Fix", !card.isMinor && card.fix && element("span.fix", {}, card.fix)],
    ["Also held", listView(card.otherChains)],
    ["Same cause", listView(card.similarChains)],
    ["Perhaps no leak", card.doubt],
    ["Keeps", card.keeps.length > 0 && keptView(card, follow)],
    ["Allocated", listView(card.allocations)],
    ["Tests", listView(card.tests)],
    ["Found in", namesPrograms && card.programs.join(", ")],
    ["Addresses", card.addresses?.length > 0 && addressView(card.addresses)],
    ["Rule", [
      element("span.faint", {}, `${help.title}. ${help.explanation} `),
      element("a", { href: "#" + card.id, title: "Its fingerprint, and a link to it" }, card.id),
    ]],
  ];
  return element("dl.facts", {}, facts.filter(([, value]) => value).flatMap(
    ([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

function findingView(card, follow, namesPrograms) {
  const tag = card.grade === "answer" ? card.rule : `${card.rule}, ${card.grade}`;
  const subject = card.place ? placeName(card.place).split("/").pop() : card.steps[0]?.name;
  const summary = element(
    "summary", {}, element("h2", {}, card.message), element("span.faint", {}, subject),
    element("span.tag", {}, tag));
  const hasOwnPlace = card.place && !card.steps.some((step) => isAt(step, card.place));
  const body = element(
    "div.body", {}, hasOwnPlace && sourceView(card.place),
    card.caption && element("p.faint", {}, card.caption),
    card.steps.length > 0 && chainView(card, follow), factsView(card, follow, namesPrograms));
  return element(
    "details.finding." + card.grade, { id: card.id, open: !card.isMinor },
    summary, body);
}

