import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalSystem

extension HeapAnalysis {
  /// The most paths in an overview of a heap.
  private static let mostPaths = 40
  /// The least that a path with none of the user's classes must hold to be part of an overview.
  private static let leastForeignBytes = 16 << 10

  /// Finds the paths to the instances of a type, or returns `nil` if it has none.
  package init?(whyAlive name: String, in snapshot: HeapSnapshot, withAddresses: Bool) {
    let snapshot = snapshot.tellingAuthorsApart()
    let heap = snapshot.graph
    let isExact = heap.types.contains { $0.name == name }
    let isWanted = heap.types.map {
      ($0.mark == nil || $0.mark == .finishedChild || $0.role == .sideTable)
        && (isExact ? $0.name == name : $0.answers(to: name))
    }
    let whole = WholeHeap(heap)
    let routes = Routes(whole.tree, in: heap)
    let chosen = routes.indices.filter { route in
      let entry = heap[routes[route].example]
      return isWanted[Int(entry.type)] && entry.bytes > 0
    }
    guard !chosen.isEmpty else { return nil }
    self.init(
      of: whole.withOtherHolders(routes.paths(to: chosen, rule: .holder)), in: snapshot,
      withAddresses: withAddresses)
  }

  /// Finds the paths to the block that an address lies in, or returns `nil` if there is none.
  package init?(whyAlive address: Address, in snapshot: HeapSnapshot, withAddresses: Bool) {
    let blocks = snapshot.graph.links.nodes.lazy.map { (node: $0, entry: snapshot.graph[$0]) }
    guard let node = blocks.last(where: { address &- $0.entry.address < $0.entry.bytes })?.node
    else { return nil }
    let snapshot = snapshot.tellingAuthorsApart()
    let whole = WholeHeap(snapshot.graph)
    var retained = NodeSet(capacity: snapshot.graph.links.nodeCount)
    retained.insert(node)
    for later in whole.tree.order
    where whole.tree.arrival(at: later).map({ retained.contains($0.source) }) == true {
      retained.insert(later)
    }
    let path = RetainPath(
      .holder, .suspect, to: node, in: whole.tree, count: 1, retained: Array(retained))
    self.init(of: whole.withOtherHolders([path]), in: snapshot, withAddresses: withAddresses)
  }

  /// Finds the paths to the most memory that is in use, and to the user's own classes.
  package init(largestHoldersIn snapshot: HeapSnapshot) {
    let snapshot = snapshot.tellingAuthorsApart()

    let heap = snapshot.graph
    let routes = Routes(everythingIn: heap)
    var beginsAtRoot: [Bool] = []
    for route in routes.indices.map({ routes[$0] }) {
      beginsAtRoot.append(
        route.parent.map { beginsAtRoot[$0] } ?? (heap.root(at: route.example) != nil))
    }
    let least = max(Self.leastForeignBytes, snapshot.program.bytes / 100)
    let candidates = routes.indices.filter {
      beginsAtRoot[$0] && (heap.isUserObject(routes[$0].example) || routes[$0].bytes >= least)
    }
    let paths = routes.paths(to: candidates, rule: .holder)
    let sizes = paths.map { $0.retained.reduce(0) { $0 + heap[$1].bytes } }
    let largest = paths.indices.sorted { (sizes[$1], $0) < (sizes[$0], $1) }.prefix(Self.mostPaths)
    self.init(of: largest.map { paths[$0] }, in: snapshot, withAddresses: false)
  }
}

extension HeapSnapshot {
  /// The short names of the classes that have instances, without generic arguments.
  package var classNames: [String] {
    let types = Set(graph.entries.lazy.map(\.type)).map { graph.types[Int($0)] }
    let names = types.filter { $0.kind == .instance }.map {
      String($0.shortValueName.prefix { $0 != "<" })
    }
    return Set(names).sorted()
  }
}

extension NodeType {
  /// Whether a name is the type's or a superclass's, with or without its scopes and its arguments.
  fileprivate func answers(to wanted: String) -> Bool {
    shortValueName == wanted || shortName == wanted || valueName == wanted
      || ([genericName] + lineage).contains { $0 == wanted || $0.hasSuffix("." + wanted) }
  }
}
