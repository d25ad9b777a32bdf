// Loads a .heapsnapshot with the code behind Chrome's memory panel, and sums up what that finds.
// The page must be that code's own module, heap_snapshot_worker.js.
async (text) => {
  const tools = await import(location.href);
  const problems = [];
  const sendEvent = (name, detail) => name === "BrokenSnapshot" && problems.push(String(detail));
  const loader = new tools.HeapSnapshotLoader.HeapSnapshotLoader({ sendEvent });
  for (let start = 0; start < text.length; start += 4096) {
    loader.write(text.slice(start, start + 4096));
  }
  loader.close();
  const channel = new MessageChannel();
  new tools.HeapSnapshot.SecondaryInitManager(channel.port2);
  const snapshot = await loader.buildSnapshot(channel.port1);

  const [counts, edges, retained] = [{}, {}, {}];
  const add = (table, key, amount) => { table[key] = (table[key] ?? 0) + amount; };
  const short = (node) => node.name().replace("LeakyWall.", "");
  const nodes = new tools.HeapSnapshot.HeapSnapshotNodeIterator(snapshot.rootNode());
  for (; nodes.hasNext(); nodes.next()) {
    const node = nodes.item();
    add(counts, node.className(), 1);
    add(retained, node.name(), node.retainedSize());
    if (node.distance() < 0) problems.push(`no root reaches ${node.name()}`);
    for (const list = node.edges(); list.hasNext(); list.next()) {
      const edge = list.item();
      add(edges, [short(node), edge.type(), edge.name(), short(edge.node())].join(" "), 1);
    }
  }
  return { problems, counts, edges, retained };
}
