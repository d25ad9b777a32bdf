import MortalGraph
import MortalReport

extension HeapAnalysis {
  private static let mostPaths = 40
  /// The least that a path with none of the user's classes must hold to be worth showing.
  private static let leastForeignBytes = 16 << 10

  /// Finds the paths to the most memory that is in use, and to the user's own classes.
  package init(largestHoldersIn snapshot: HeapSnapshot) {
    let heap = snapshot.graph
    let routes = Routes(everythingIn: heap)
    let least = max(Self.leastForeignBytes, snapshot.program.bytes / 100)
    var isHeld: [Bool] = []
    for route in routes.routes {
      isHeld.append(route.parent.map { isHeld[$0] } ?? (heap.type(of: route.example).holder != nil))
    }
    let candidates = routes.routes.indices.filter {
      let route = routes.routes[$0]
      return isHeld[$0] && (heap.type(of: route.example).isUserClass || route.bytes >= least)
    }
    let largest = zip(candidates, routes.nodes(under: candidates))
      .map { (route: $0, nodes: $1, bytes: $1.reduce(0) { $0 + heap[$1].bytes }) }
      .sorted { ($1.bytes, $0.route) < ($0.bytes, $1.route) }.prefix(Self.mostPaths)
    let keepings = largest.map {
      Keeping(
        .holder, .suspect, to: routes.routes[$0.route].example, in: routes.tree,
        count: routes.routes[$0.route].count, retained: $0.nodes)
    }
    let closures = snapshot.describe(KeepingWriter.sites(of: keepings, in: heap))
    let writer = KeepingWriter(heap: heap, closures: closures)
    self.init(
      writer.findings(for: keepings, withAddresses: false), in: snapshot, closures: closures)
  }
}
