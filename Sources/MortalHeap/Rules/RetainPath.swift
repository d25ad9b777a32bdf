import MortalGraph
import MortalReport

/// Objects that a root keeps in one way, as a rule or a query found them, before that is put into
/// words.
struct RetainPath {
  var rule: Rule
  var confidence: Confidence
  var start: Node
  /// From `start` to the first of the objects, or round to `start` again.
  var hops: [Hop]
  /// How many objects are kept in this way.
  var count: Int
  /// Those objects, and all that they keep.
  var retained: [Node]
  /// Why it is only suspect, if it is.
  var doubt: String?
  var isLoop = false
}

extension RetainPath {
  /// Creates the path that a search took to a node.
  init(
    _ rule: Rule, _ confidence: Confidence, to node: Node, in tree: SearchTree, count: Int,
    retained: [Node]
  ) {
    let hops = tree.path(to: node)
    self.init(
      rule: rule, confidence: confidence, start: hops.first?.source ?? node, hops: hops,
      count: count,
      retained: retained)
  }
}

extension Routes {
  /// A suspect path for each chosen route, which retains what lies under that route.
  func paths(to chosen: [Int], rule: Rule, doubt: String? = nil) -> [RetainPath] {
    zip(chosen, nodes(under: chosen)).map { route, nodes in
      var path = RetainPath(
        rule, .suspect, to: self[route].example, in: tree, count: self[route].count, retained: nodes
      )
      path.doubt = doubt
      return path
    }
  }
}
