// The chart of a watch: how much each holder has grown since the first look.

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Multiples of a power of two from `least` to `most`, so that sizes come out round. */
function ticks(least, most, count) {
  const step = 2 ** Math.max(0, Math.ceil(Math.log2((most - least) / count)));
  const first = Math.floor(least / step);
  return Array.from({ length: Math.ceil(most / step) - first + 1 }, (_, i) => (first + i) * step);
}

function chartView(lines) {
  const plot = { left: 70, right: 1040, top: 12, bottom: 250 };
  const points = lines.flatMap((line) => line.points);
  const lastRound = Math.max(1, ...points.map(([round]) => round));
  const amounts = points.map(([, bytes]) => bytes);
  const levels = ticks(Math.min(0, ...amounts), Math.max(1, ...amounts), 6);
  const x = (round) => plot.left + (plot.right - plot.left) * round / lastRound;
  const y = (bytes) =>
    plot.bottom - (plot.bottom - plot.top) * (bytes - levels[0]) / (levels.at(-1) - levels[0]);

  const grid = levels.flatMap((bytes) => [
    shape("line", { x1: plot.left, x2: plot.right, y1: y(bytes), y2: y(bytes) }),
    shape("text", { x: plot.left - 8, y: y(bytes) + 4, "text-anchor": "end" }, byteCount(bytes)),
  ]);
  const rounds = ticks(0, lastRound, 12).filter((round) => round <= lastRound).map((round) => shape(
    "text", { x: x(round), y: plot.bottom + 20, "text-anchor": "middle" },
    round === 0 ? "start" : `round ${round}`));
  const curves = lines.map((line, position) => shape("polyline", {
    points: line.points.map(([round, bytes]) => `${x(round)},${y(bytes)}`).join(" "),
    stroke: seriesColor(position), class: line.keepsGrowing ? "" : "level",
  }, shape("title", {}, visible(line.name))));
  const labels = lines.map((line, position) => {
    const label = element("span", {}, line.name, !line.keepsGrowing && " (levelled off)");
    label.style.setProperty("--share", seriesColor(position));
    return label;
  });
  const title = "Growth since the first look";
  const attributes = { id: "chart", viewBox: "0 0 1080 280", role: "img", "aria-label": title };
  return element(
    "section.picture", {}, element("div.heading", {}, element("h2", {}, title)),
    shape("svg", attributes, ...grid, ...rounds, ...curves), element("p.legend", {}, labels));
}
