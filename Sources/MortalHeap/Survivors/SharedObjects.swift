import MortalGraph
import MortalHeapGraph
import MortalRuntime

extension HeapSnapshot {
  /// The objects, of those at some addresses, that a global holds through constants alone.
  ///
  /// Such an object was put there when its holder was made, and is meant to last. One in a `var` or
  /// a `Mutex` may have been left there by the code under test.
  ///
  /// - Parameter isConstant: Whether a global is a `let`. Finding out is slow, so it is
  ///   asked only about globals that lead to one of the objects.
  package func sharedObjects(among addresses: Set<UInt>, isConstant: (GlobalVariable) -> Bool)
    -> Set<UInt>
  {
    let objects = graph.nodes(at: addresses)
    guard !objects.isEmpty else { return [] }
    var globals = Set(graph.nodes { $0.root?.kind == .global })
    var constants = Set<Node>()
    // Each round asks about the globals that reach the objects first, and drops the variables.
    while true {
      var tree = SearchTree(graph: graph.links)
      tree.grow(from: constants.sorted() + globals.sorted(), following: graph.isConstant)
      let held = objects.filter(tree.contains)
      let unproved = Set(held.compactMap { tree.path(to: $0).first?.source }).subtracting(constants)
      guard !unproved.isEmpty else { return Set(held.map { graph[$0].address }) }
      globals.subtract(unproved)
      for node in unproved {
        if case .global(let variable) = graph.root(at: node), isConstant(variable) {
          constants.insert(node)
        }
      }
    }
  }
}

extension HeapGraph {
  /// Whether a reference holds its target, and is replaced only if its holder is.
  fileprivate func isConstant(_ hop: Hop) -> Bool {
    let label = label(of: hop.edge)
    // A closure's captures look the same whether they are constants or variables.
    guard label.closure == nil, !label.field.isVariable else { return false }
    // A global's own words have no type.
    return label.strength == .strong || root(at: hop.source)?.kind == .global
  }
}
