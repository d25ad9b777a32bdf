/// Writes chains as a Graphviz graph that is small enough to draw and to read.
///
/// Each leak is a box of its own. The paths to what is in use share their beginnings.
package struct DOTFormat {
  /// How many nodes the leaks may take. The paths may take as many again.
  private static let nodeBudget = 75
  private static let longestLabel = 80
  private static let red = "\"#c62828\""

  private var lines: [String] = []
  private var nodeCount = 0
  /// The nodes of the paths, by the names that lead to them.
  private var pathNodes: [[String]: Int] = [:]

  /// - Parameter report: Leaks, and the `holder` answers for what else matters.
  package static func render(_ report: Report) -> String {
    let findings = report.findings
    let leaks = findings.filter { !$0.rule.isAnswer && !$0.isToolchain }
    let paths = findings.filter(\.rule.isAnswer)
    var graph = DOTFormat()
    var boxes: [[String]] = []
    for leak in leaks where graph.nodeCount < nodeBudget { boxes.append(graph.box(for: leak)) }
    var pathsShown = 0
    for path in paths where graph.pathNodes.count < nodeBudget {
      graph.add(path: path)
      pathsShown += 1
    }
    let warning = report.isComplete ? "" : "incomplete; "
    let title = label(
      "\(report.subject): \(warning)\(report.programs.extent)",
      "\(boxes.count.grouped) of \(leaks.count.counting("finding")), "
        + "and \(pathsShown.counting("path")) to the most memory in use")
    let header = [
      "graph [\(title), labelloc=t, fontname=Helvetica, fontsize=14, rankdir=LR];",
      "node [shape=box, style=\"rounded,filled\", fillcolor=\"#eef1f6\", color=\"#8791a3\", "
        + "fontname=Helvetica, fontsize=11];",
      "edge [color=\"#5b6577\", fontname=Helvetica, fontsize=10];",
    ]
    // Graphviz stacks the parts from the bottom up, and the worst leak belongs at the top.
    let lines = header + graph.lines + boxes.reversed().joined()
    return "digraph heap {\n" + lines.map { "  \($0)\n" }.joined() + "}\n"
  }

  private mutating func box(for leak: Finding) -> [String] {
    let drawing = Drawing(leak.chain)
    let title = Self.label(leak.message, "\(leak.rule.rawValue), \(leak.confidence.rawValue)")
    var nodes = drawing.steps.map { addNode(Self.words(for: $0.link)) }
    if drawing.isLoop {
      nodes += nodes.prefix(1)
    } else if drawing.steps.last?.hasEdge == true {
      nodes.append(addNode([leak.chain.target ?? "…"]))
    }
    for (step, (source, target)) in zip(drawing.steps, zip(nodes, nodes.dropFirst())) {
      addEdge(step, from: source, to: target, isBlamed: step.isBlamed)
    }
    defer { lines = [] }
    let style = "graph [\(title), fontsize=11, style=rounded, color=\(Self.red)];"
    return ["subgraph cluster_\(leak.fingerprint) {"] + ([style] + lines).map { "  " + $0 } + ["}"]
  }

  private mutating func add(path: Finding) {
    let steps = Drawing(path.chain).steps
    var names: [String] = []
    var last: (node: Int, step: Drawing.Step)?
    func reach(_ words: [String]) -> Int {
      names += words
      if let node = pathNodes[names] { return node }
      let node = addNode(words)
      pathNodes[names] = node
      if let last { addEdge(last.step, from: last.node, to: node, isBlamed: false) }
      return node
    }
    for step in steps {
      last = (reach(Self.words(for: step.link)), step)
      names.append(step.link.phrase)
    }
    guard let end = path.chain.target.map({ reach([$0]) }) ?? last?.node else { return }
    let label = Self.label(
      "\(path.count.grouped) × \(path.chain.target ?? steps.first?.link.shortHolder ?? "")",
      path.bytes.asByteCount)
    lines.append("n\(end) [\(label), fillcolor=\"#d8e6fb\"];")
  }

  private mutating func addNode(_ words: [String]) -> Int {
    nodeCount += 1
    lines.append("n\(nodeCount) [\(Self.label(lines: words))];")
    return nodeCount
  }

  private mutating func addEdge(
    _ step: Drawing.Step, from source: Int, to target: Int, isBlamed: Bool
  ) {
    let label = Self.label(([step.link.phrase] + step.remarks).joined(separator: " "))
    let style =
      (isBlamed ? ", color=\(Self.red), fontcolor=\(Self.red), penwidth=2" : "")
      + (step.link.isGuessed ? ", style=dashed" : "")
    lines.append("n\(source) -> n\(target) [\(label)\(style)];")
  }

  private static func words(for link: ChainLink) -> [String] {
    [link.shortHolder] + (link.location.map { ["\($0.fileName):\($0.line)"] } ?? [])
  }

  private static func label(_ lines: String...) -> String { label(lines: lines) }

  private static func label(lines: [String]) -> String {
    // Graphviz reads HTML's entities even in a quoted string.
    let escaped = lines.map { line in
      line.shortened(to: longestLabel).asPlainText.escaping("\"\\&") {
        $0 == "&" ? "&amp;" : "\\\($0)"
      }
    }
    return "label=\"\(escaped.joined(separator: "\\n"))\""
  }
}
