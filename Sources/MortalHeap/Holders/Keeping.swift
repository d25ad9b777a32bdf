import MortalGraph
import MortalReport

/// Objects that are kept in one way, as a rule or a query found them, before that is put into words.
struct Keeping {
  var rule: Rule
  var confidence: Confidence
  var start: Node
  /// From `start` to the first of the objects, or round to `start` again.
  var path: [Hop]
  var count: Int
  var retained: [Node]
  var doubt: String?

  var isLoop = false
}

extension Keeping {
  init(
    _ rule: Rule, _ confidence: Confidence, to node: Node, in tree: SearchTree, count: Int,
    retained: [Node]
  ) {
    let path = tree.path(to: node)
    self.init(
      rule: rule, confidence: confidence, start: path.first?.source ?? node, path: path,
      count: count, retained: retained)
  }
}
