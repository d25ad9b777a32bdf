// The table of types: a census, or what some findings keep.

// A census of a heap that was not read whole cannot tell what each type retains.
const hasRetainedBytes = Boolean(data.census && data.memory);

const typeColumns = [
  { key: "type", title: "Type" },
  { key: "count", title: "Count", format: grouped },
  { key: "bytes", title: "Bytes", format: byteCount },
  hasRetainedBytes && { key: "retainedBytes", title: "Retained", format: byteCount },
  !data.census && { key: "findings", title: "Findings", format: grouped },
].filter(Boolean);

function typesKeptBy(cards) {
  const rows = new Map();
  for (const { type, name, count, bytes } of cards.flatMap((card) => card.keeps)) {
    if (!rows.has(type)) rows.set(type, { type, name, count: 0, bytes: 0, findings: 0 });
    const row = rows.get(type);
    row.count += count;
    row.bytes += bytes;
    row.findings += 1;
  }
  return [...rows.values()];
}

function sortedTypes(rows, { key, isDescending }) {
  const compare = key === "type"
    ? (left, right) => byName(left.type, right.type) : (left, right) => left[key] - right[key];
  return [...rows].sort((left, right) => (isDescending ? -1 : 1) * compare(left, right));
}

function tableView(order, sortBy) {
  const headings = typeColumns.map(({ key, title }) => {
    const sorter = button("", () => sortBy(key), title);
    sorter.id = "sort-" + key;
    const ariaSort = key !== order.key ? null : order.isDescending ? "descending" : "ascending";
    return element("th", { scope: "col", ariaSort }, sorter);
  });
  return element(
    "table", {}, element("thead", {}, element("tr", {}, headings)), element("tbody", {}));
}

/** A row, with a bar behind its name that is `fraction` of the column wide. */
function typeView(row, fraction, follow) {
  const name = element("td", {}, follow ? button("", () => follow(row.name), row.type) : row.type);
  name.style.setProperty("--fraction", `${100 * fraction}%`);
  const numbers = typeColumns.slice(1)
    .map(({ key, format }) => element("td", {}, format(row[key])));
  return element("tr", { tabIndex: -1 }, name, numbers);
}

function memoryView(shares) {
  const colored = (node, share) => {
    node.style.setProperty("--share", seriesColor(share.color));
    return node;
  };
  const bars = shares.filter((share) => share.bytes > 0).map((share) => {
    const bar = element("span", { title: share.label });
    bar.style.flexGrow = share.bytes;
    return colored(bar, share);
  });
  const labels = shares.map((share) => {
    const amount = (data.isChange && share.bytes > 0 ? "+" : "") + byteCount(share.bytes);
    return colored(element("span", {}, element("b", {}, amount), " " + share.label), share);
  });
  return [element("div.shares", {}, bars), element("p.legend", {}, labels)];
}
