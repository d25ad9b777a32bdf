import MortalGraph
import MortalReport

/// Compares two heaps route by route. Routes are matched by their names, never by addresses.
struct Growth {
  private struct Step: Hashable {
    let after: Int?
    let words: String
  }

  private(set) var keepings: [(keeping: Keeping, retained: [Retained])] = []

  private let heap: HeapGraph
  private let routes: Routes
  /// What each route of the new heap has gained.
  private var gains: [(count: Int, bytes: Int)] = []

  init(
    old: HeapGraph, new: HeapGraph,
    closures: (old: [ClosureSite: ClosureDescription], new: [ClosureSite: ClosureDescription])
  ) {
    (heap, routes) = (new, Routes(everythingIn: new))
    let before = Routes(everythingIn: old)
    var steps: [Step: Int] = [:]
    let oldNames = Self.names(of: before, in: old, closures: closures.old, steps: &steps)
    let newNames = Self.names(of: routes, in: new, closures: closures.new, steps: &steps)

    var byName = [(count: Int, bytes: Int)](repeating: (0, 0), count: steps.count)
    var byType: [String: Int] = [:]
    for (sign, routes, names, heap) in [(-1, before, oldNames, old), (1, routes, newNames, new)] {
      for (route, name) in zip(routes.routes, names) {
        byName[name] = (
          byName[name].count + sign * route.count, byName[name].bytes + sign * route.bytes
        )
        byType[heap.type(of: route.example).name, default: 0] += sign * route.bytes
      }
    }
    // An object whose shortest path has changed is no growth, so a type gives no more than it gained.
    gains = Array(repeating: (0, 0), count: newNames.count)
    for route in newNames.indices.sorted(by: {
      (byName[newNames[$1]].bytes, $0) < (byName[newNames[$0]].bytes, $1)
    }) {
      let (type, gain) = (new.type(of: routes.routes[route].example).name, byName[newNames[route]])
      let bytes = min(gain.bytes, byType[type, default: 0])
      guard bytes > 0 else { continue }
      gains[route] = (Int(Double(max(0, gain.count)) * Double(bytes) / Double(gain.bytes)), bytes)
      (byName[newNames[route]], byType[type]) = ((0, 0), byType[type, default: 0] - bytes)
    }
    keepings = describe(heads)
  }

  /// The routes that growth is charged to: the first of the user's objects that became more, and
  /// for what lies under none of those, the first thing that grew.
  private var heads: [Int] {
    let all = routes.routes
    let users = routes.topmost { gains[$0].count > 0 && heap.type(of: all[$0].example).isUserClass }
    var isCharged = [Bool](repeating: false, count: all.count)
    for route in users { isCharged[route] = true }
    for route in all.indices where all[route].parent.map({ isCharged[$0] }) == true {
      isCharged[route] = true
    }
    var holdsUsers = isCharged
    for route in all.indices.reversed() where holdsUsers[route] {
      if let parent = all[route].parent { holdsUsers[parent] = true }
    }
    // The storage and the contexts that lead to a head are part of its finding.
    let others = routes.topmost { !holdsUsers[$0] && gains[$0].bytes > 0 }
    return users + others
  }

  private func describe(_ heads: [Int]) -> [(Keeping, [Retained])] {
    let all = routes.routes
    var owners = [Int?](repeating: nil, count: all.count)
    for (position, head) in heads.enumerated() { owners[head] = position }
    for route in all.indices where owners[route] == nil {
      owners[route] = all[route].parent.flatMap { owners[$0] }
    }
    let largestFirst = heads.indices.sorted { gains[heads[$0]].bytes > gains[heads[$1]].bytes }
    for position in largestFirst {
      var next = all[heads[position]].parent
      while let route = next, owners[route] == nil {
        (owners[route], next) = (position, all[route].parent)
      }
    }
    var retained = [[Retained]](repeating: [], count: heads.count)
    for route in all.indices where gains[route].bytes > 0 {
      guard let owner = owners[route] else { continue }
      retained[owner].append(
        heap.type(of: all[route].example).retained(
          count: gains[route].count, bytes: gains[route].bytes))
    }
    let ends = ends(of: heads, owners: owners)
    return zip(ends, zip(routes.nodes(under: heads), retained)).map { end, parts in
      (
        Keeping(
          .growth, .suspect, to: all[end].example, in: routes.tree, count: gains[end].count,
          retained: parts.0), parts.1
      )
    }
  }

  /// Where each path should end. If a global's growth begins in some library's objects, it goes on to
  /// the first growing object of the global's own module, which is the one that its author knows.
  private func ends(of heads: [Int], owners: [Int?]) -> [Int] {
    var (ends, modules) = (heads, [Substring?]())
    var isSettled = heads.map { _ in false }
    for (position, route) in routes.routes.enumerated() {
      let type = heap.type(of: route.example)
      let own = type.holder.flatMap {
        $0.kind == .global ? $0.title.split(separator: " ").last?.prefix { $0 != "." } : nil
      }
      modules.append(route.parent.map { modules[$0] } ?? own)
      guard let owner = owners[position], !isSettled[owner], position >= heads[owner],
        gains[position].count > 0,
        type.isUserClass, type.name.prefix(while: { $0 != "." }) == modules[position]
      else { continue }
      (ends[owner], isSettled[owner]) = (position, true)
    }
    return ends
  }

  /// A number for each route, which is the same for a route of the same names in another heap.
  private static func names(
    of routes: Routes, in heap: HeapGraph, closures: [ClosureSite: ClosureDescription],
    steps: inout [Step: Int]
  ) -> [Int] {
    var names: [Int] = []
    for route in routes.routes {
      let (type, label) = (
        heap.type(of: route.example),
        routes.tree.arrival(at: route.example).map { heap.label(of: $0.edge) }
      )
      let words = [
        label?.place.path, label?.closure.flatMap { closures[$0]?.title }, type.holder?.identity,
        type.name,
      ]
      let step = Step(
        after: route.parent.map { names[$0] }, words: words.map { $0 ?? "" }.joined(separator: " "))
      if steps[step] == nil { steps[step] = steps.count }
      names.append(steps[step] ?? 0)
    }
    return names
  }
}
