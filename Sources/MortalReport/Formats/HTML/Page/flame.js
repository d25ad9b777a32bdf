// A flame graph. A holder lies above what it holds, or a function above those that it calls.

/** Frames that are narrower than this share of the graph appear on zooming in. */
const narrowestFrame = 0.002;

function flameView({ title, frames }, id, noun) {
  const all = { name: "all", bytes: 0, children: [] };
  const nodes = frames.map((frame) => ({ ...frame, children: [] }));
  for (const node of nodes) {
    node.holder = nodes[node.parent] ?? all;
    node.holder.children.push(node);
    if (node.holder === all) all.bytes += node.bytes;
  }

  let zoomed = all;
  const graph = element("div.flame", { id });
  const status = element("p.faint", { id: id + "-status", role: "status" });
  const search = element("input", {
    id: id + "-search", type: "search", placeholder: `Search ${noun}s`, ariaLabel: `Search ${noun}s`,
    autocomplete: "off", spellcheck: false, oninput: draw,
  });

  const share = (bytes) => `${byteCount(bytes)}, ${(100 * bytes / all.bytes).toFixed(1)}%`;
  const matches = (node) => search.value !== "" && node !== all
    && visible(node.name).toLowerCase().includes(search.value.toLowerCase());

  /** A match under another match is part of that one's bytes already. */
  function matchingBytes(node) {
    if (matches(node)) return node.bytes;
    return node.children.reduce((sum, child) => sum + matchingBytes(child), 0);
  }

  function zoom(node) {
    zoomed = node;
    draw();
    graph.querySelector(".zoomed").focus({ preventScroll: true });
  }

  function frameView(node, depth, left, width) {
    const size = element("span", {}, byteCount(node.bytes));
    const frame = button("", () => zoom(node), element("b", {}, node.name), " ", size);
    const blocks = node.count > 0 ? `\n${counting(node.count, "block")} of its own` : "";
    frame.title = `${visible(node.name)}\n${share(node.bytes)}${blocks}`;
    frame.classList.toggle("match", matches(node));
    frame.classList.toggle("zoomed", node === zoomed);
    const hue = [...node.name].reduce((sum, letter) => sum + letter.codePointAt(0), 0) % 40;
    frame.style.cssText =
      `--depth: ${depth}; --hue: ${12 + hue}; left: ${100 * left}%; width: ${100 * width}%`;
    return frame;
  }

  function draw() {
    const path = [];
    for (let node = zoomed.holder; node; node = node.holder) path.unshift(node);
    const views = path.map((node, depth) => frameView(node, depth, 0, 1));
    for (const view of views) view.classList.add("above");
    let rows = 0;
    const add = (node, depth, left) => {
      const width = node.bytes / zoomed.bytes;
      if (width < narrowestFrame) return;
      views.push(frameView(node, depth, left, width));
      rows = Math.max(rows, depth + 1);
      for (const child of node.children) {
        add(child, depth + 1, left);
        left += child.bytes / zoomed.bytes;
      }
    };
    add(zoomed, path.length, 0);
    graph.style.setProperty("--rows", rows);
    graph.replaceChildren(...views);
    status.textContent = search.value === ""
      ? `Click a ${noun} to zoom in, and one above it to zoom out.`
      : `Matches hold ${share(matchingBytes(all))}`;
  }

  draw();
  const onkeydown = (event) => event.key === "Escape" && zoom(all);
  return element(
    "section.picture", { onkeydown },
    element("div.heading", {}, element("h2", {}, title), status, search), graph);
}
