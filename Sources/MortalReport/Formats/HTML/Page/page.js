// What is shown: searching, filtering, sorting and the keys.
// Only a batch is drawn at a time, so the number of findings hardly matters.

const part = (id) => document.getElementById(id);
const batchSize = { findings: 25, types: 200 };
const everything = { query: "", name: null, grade: null, rule: "" };
const state = {
  ...everything,
  view: data.census ? "types" : "findings",
  typeOrder: { key: hasRetainedBytes ? "retainedBytes" : "bytes", isDescending: true },
};
const namesPrograms = new Set(data.cards.flatMap((card) => card.programs)).size > 1;
const hasSizes = data.cards.some((card) => card.keeps.length > 0);
const hasGrades = data.cards.some((card) => card.grade !== "answer");
const cardOrders = {
  ...(hasGrades && { "Surest first": () => 0 }),
  ...(hasSizes && {
    "Largest first": (left, right) => right.bytes - left.bytes,
    "Most often first": (left, right) => right.count - left.count,
  }),
  "By file": ({ place: left }, { place: right }) =>
    left && right ? byName(left.file, right.file) || left.line - right.line : !left - !right,
  "By rule": (left, right) => byName(left.rule, right.rule),
};

/** What matches, how many of those are drawn, and how and where the next is drawn. */
let listing = { items: [], drawn: 0 };

function searchText(card) {
  return card.searchText ??= visible([
    card.id, card.rule, card.grade, card.message, card.fix, card.target,
    card.place && placeName(card.place), card.programs.join(" "),
    card.steps.map((step) => [step.holder, step.name + (step.edge ?? ""), step.place?.file]),
    card.keeps.map((row) => row.type),
  ].flat(2).join(" ")).toLowerCase();
}

function involves(card, name) {
  const isNamed = (item) => item.name === name;
  return card.target === name || card.steps.some(isNamed) || card.keeps.some(isNamed);
}

function listFindings(cards, matches) {
  const items = cards.filter((card) => matches(searchText(card)));
  items.sort(cardOrders[part("order").value]);
  part("list").replaceChildren();
  return {
    items, total: data.cards.length, noun: hasGrades ? "finding" : "path", parent: part("list"),
    draw: (card) => findingView(card, follow, namesPrograms),
  };
}

function listTypes(cards, matches) {
  const all = data.census ?? typesKeptBy(cards);
  const rows = all.filter((row) => matches(visible(row.type).toLowerCase()));
  const measure = state.typeOrder.key === "type" ? "bytes" : state.typeOrder.key;
  const most = rows.reduce((most, row) => Math.max(most, row[measure]), 1);
  const table = tableView(state.typeOrder, sortTypes);
  part("list").replaceChildren(table);
  return {
    items: sortedTypes(rows, state.typeOrder), total: all.length, noun: "type",
    parent: table.tBodies[0],
    draw: (row) => typeView(row, row[measure] / most, !data.census && follow),
  };
}

function show(changes) {
  Object.assign(state, changes);
  const words = state.query.toLowerCase().split(/\s+/);
  const cards = data.cards.filter((card) =>
    (!state.grade || card.grade === state.grade) && (!state.rule || card.rule === state.rule)
    && (state.name === null || involves(card, state.name)));
  const list = state.view === "types" ? listTypes : listFindings;
  listing = { ...list(cards, (text) => words.every((word) => text.includes(word))), drawn: 0 };
  if (listing.items.length === 0) {
    part("list").replaceChildren(element("p.empty", {}, "Nothing matches."));
  }
  drawMore();
  showState();
  scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight
    + part("pictures").offsetHeight));
}

function showState() {
  const isFiltered = Object.keys(everything).some((key) => state[key] !== everything[key]);
  part("status").replaceChildren(element(
    "span", {}, listing.items.length < listing.total && `${grouped(listing.items.length)} of `,
    counting(listing.total, listing.noun), state.name !== null && `, involving ${state.name}`,
    isFiltered && button("", () => showAll(), "Show all")));
  if (part("search").value !== state.query) part("search").value = state.query;
  part("rule").value = state.rule;
  part("order").hidden = state.view === "types";
  for (const choice of part("views").children) choice.ariaPressed = choice.value === state.view;
  for (const choice of part("grades").children) choice.ariaPressed = choice.value === state.grade;
}

function drawMore() {
  const batch = listing.items.slice(listing.drawn, listing.drawn + batchSize[state.view]);
  listing.parent.append(...batch.map(listing.draw));
  listing.drawn += batch.length;
  part("more").hidden = listing.drawn === listing.items.length;
}

/** Puts the focus on the item at a position, drawing it if need be. */
function focusItem(position) {
  if (position >= listing.drawn) drawMore();
  const item = listing.parent.children[position];
  if (!item) return;
  (item.querySelector("summary, button") ?? item).focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest" });
}

function follow(name) {
  show({ ...everything, view: "findings", name });
  focusItem(0);
}

function showAll() {
  const wasInList = !part("tools").contains(document.activeElement);
  show(everything);
  if (wasInList) focusItem(0);
}

function sortTypes(key) {
  const isDescending = key === state.typeOrder.key ? !state.typeOrder.isDescending : key !== "type";
  show({ typeOrder: { key, isDescending } });
  part("sort-" + key).focus();
}

/** Shows the finding whose fingerprint the address ends in. */
function showLinked() {
  const id = location.hash.slice(1);
  if (!data.cards.some((card) => card.id === id)) return;
  show({ ...everything, view: "findings", query: id });
  part(id).open = true;
  focusItem(0);
}

function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (part("pictures").contains(event.target)) return;
  const position = [...listing.parent.children].findIndex((item) => item.contains(event.target));
  const actions = event.target.matches("input, select")
    ? { Escape: showAll, ...(event.target.id === "search" && { Enter: () => focusItem(0) }) }
    : {
      Escape: showAll,
      "/": () => part("search").select(),
      j: () => focusItem(position + 1),
      k: () => focusItem(position - 1),
    };
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
}

function makeTools() {
  const choice = (selector, value, title, action) =>
    Object.assign(button(selector, action, title), { value });
  const option = (value, title) => element("option", { value }, title);
  part("views").append(
    choice("", "findings", hasGrades ? "Findings" : "Paths", () => show({ view: "findings" })),
    choice("", "types", "Types", () => show({ view: "types" })));
  for (const grade of ["proved", "probable", "suspect", "toolchain"]) {
    const count = data.cards.filter((card) => card.grade === grade).length;
    const toggle = () => show({ grade: state.grade === grade ? null : grade });
    if (count === 0) continue;
    part("grades").append(choice("." + grade, grade, `${grouped(count)} ${grade}`, toggle));
  }
  const rules = Object.keys(data.rules);
  part("rule").append(option("", "Every rule"), ...rules.map((rule) => option(rule, rule)));
  part("order").append(...Object.keys(cardOrders).map((order) => option(order, order)));
  part("views").hidden = !hasSizes;
  part("grades").hidden = !hasGrades;
  part("rule").hidden = rules.length < 2;
  part("tools").hidden = false;
  if (data.census) part("search").placeholder = "Search types";
  part("keys").hidden = Boolean(data.census);

  part("search").oninput = (event) => show({ query: event.target.value });
  part("rule").onchange = (event) => show({ rule: event.target.value });
  part("order").onchange = () => show({});
  part("more").onclick = () => focusItem(listing.drawn);
  new IntersectionObserver(
    (entries) => entries.at(-1).isIntersecting && drawMore(), { rootMargin: "800px" },
  ).observe(part("more"));
  addEventListener("keydown", handleKey);
  addEventListener("hashchange", showLinked);
}

part("title").append(visible(data.title));
part("title").classList.toggle("clean", !data.census && data.errors.length === 0
  && data.cards.every((card) => card.isMinor));
part("detail").append(visible(data.detail));
if (data.memory) part("memory").append(...memoryView(data.memory));
if (data.chart?.length > 0) part("pictures").append(chartView(data.chart));
if (data.flame?.frames.length > 0) part("pictures").append(flameView(data.flame, "flame", "holder"));
if (data.allocationFlame?.frames.length > 0) {
  part("pictures").append(flameView(data.allocationFlame, "allocations", "function"));
}
for (const error of data.errors) part("notes").append(element("li.error", {}, error));
for (const note of data.notes) part("notes").append(element("li", {}, note));
if ((data.census ?? data.cards).length > 0) {
  makeTools();
  show({});
  showLinked();
}
