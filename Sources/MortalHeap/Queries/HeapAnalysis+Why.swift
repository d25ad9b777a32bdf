import MortalGraph
import MortalReport

extension HeapAnalysis {
  /// Finds the paths to the instances of a type, or returns `nil` if it has none.
  package init?(whyAlive name: String, in snapshot: HeapSnapshot, withAddresses: Bool) {
    let heap = snapshot.graph
    let isExact = heap.types.contains { $0.name == name }
    let isWanted = heap.types.map {
      $0.mark == nil && (isExact ? $0.name == name : $0.answers(to: name))
    }
    let routes = Routes(everythingIn: heap)
    let chosen = routes.routes.indices.filter {
      let entry = heap[routes.routes[$0].example]
      return isWanted[Int(entry.type)] && entry.bytes > 0
    }
    guard !chosen.isEmpty else { return nil }
    let keepings = zip(chosen, routes.nodes(under: chosen)).map { route, nodes in
      Keeping(
        .holder, .suspect, to: routes.routes[route].example, in: routes.tree,
        count: routes.routes[route].count, retained: nodes)
    }
    let closures = snapshot.describe(KeepingWriter.sites(of: keepings, in: heap))
    let writer = KeepingWriter(heap: heap, closures: closures)
    self.init(
      writer.findings(for: keepings, withAddresses: withAddresses), in: snapshot, closures: closures
    )
  }
}

extension HeapSnapshot {
  /// The short names of the classes that have instances.
  package var classNames: [String] {
    Set(
      Set(graph.entries.lazy.map(\.type)).map { graph.types[Int($0)] }.filter {
        $0.kind == .instance
      }.map { String($0.shortName.prefix { $0 != "<" }) }
    ).sorted()
  }
}

extension NodeType {
  /// Whether a name is the type's or a superclass's, with or without its scopes and its arguments.
  fileprivate func answers(to wanted: String) -> Bool {
    let plain = String(name.prefix { $0 != "<" })
    return shortName == wanted
      || ([plain] + lineage).contains { $0 == wanted || $0.hasSuffix("." + wanted) }
  }
}

extension Routes {
  /// The routes to all that is in use, and then to what has leaked, from the causes of the leaks.
  init(everythingIn heap: HeapGraph) {
    let leaked = LeakedGraph(of: heap)
    var tree = Holdings(of: heap, ownership: leaked.ownership).tree
    let causes = leaked.heads.compactMap { group in
      let members = leaked.groups.members(of: group).map(leaked.heapNode)
      // The same member of each of several equal cycles must be chosen.
      return members.min { left, right in
        let (first, second) = (heap.type(of: left), heap.type(of: right))
        return (first.isUserClass ? 0 : 1, first.name) < (second.isUserClass ? 0 : 1, second.name)
      }
    }
    tree.grow(from: causes) { leaked.ownership.mayHoldLeak($0.edge) }
    let isLoose = heap.types.map { $0.mark == nil }
    tree.grow(
      from: heap.links.nodes.lazy.filter { heap[$0].bytes > 0 && isLoose[Int(heap[$0].type)] }
    ) { _ in false }
    self.init(tree, in: heap)
  }
}
