import MortalHeapGraph
import MortalReport

/// Compares two heaps route by route. Routes are matched by their names, never by addresses.
struct Growth {
  private struct Gain {
    var count = 0
    var bytes = 0
  }

  private let heap: HeapGraph
  private let routes: Routes
  /// What each route of the new heap has gained.
  private var gains: [Gain]

  init(from old: HeapGraph, oldCode: CodeDescriptions, to new: HeapGraph, newCode: CodeDescriptions)
  {
    heap = new
    routes = Routes(everythingIn: new)
    gains = routes.indices.map { _ in Gain() }
    let oldRoutes = Routes(everythingIn: old)
    var numbering = RouteNumbering()
    let oldNumbers = numbering.numbers(of: oldRoutes, in: old, code: oldCode)
    let numbers = numbering.numbers(of: routes, in: new, code: newCode)

    var gainOfNumber = [Gain](repeating: Gain(), count: numbering.count)
    var gainOfType: [String: Int] = [:]
    func add(_ routes: Routes, numbered numbers: [Int], in heap: HeapGraph, sign: Int) {
      for route in routes.indices {
        gainOfNumber[numbers[route]].count += sign * routes[route].count
        gainOfNumber[numbers[route]].bytes += sign * routes[route].bytes
        gainOfType[heap.type(of: routes[route].example).name, default: 0] +=
          sign * routes[route].bytes
      }
    }
    add(oldRoutes, numbered: oldNumbers, in: old, sign: -1)
    add(routes, numbered: numbers, in: new, sign: 1)

    // An object that has only moved to another route is no growth. So the routes of a type share
    // what the type as a whole has gained, and the largest is served first.
    let largestFirst = routes.indices.sorted {
      (gainOfNumber[numbers[$1]].bytes, $0) < (gainOfNumber[numbers[$0]].bytes, $1)
    }
    for route in largestFirst {
      let type = new.type(of: routes[route].example).name
      let gain = gainOfNumber[numbers[route]]
      let bytes = min(gain.bytes, gainOfType[type, default: 0])
      guard bytes > 0 else { continue }
      gains[route] = Gain(
        count: Int(Double(max(0, gain.count)) * Double(bytes) / Double(gain.bytes)), bytes: bytes)
      gainOfNumber[numbers[route]] = Gain()
      gainOfType[type, default: 0] -= bytes
    }
  }

  /// Each path that growth is charged to, with what each type under it has gained.
  var paths: [(path: RetainPath, gains: [Retained])] {
    let heads = heads
    let owners = owners(among: heads)
    var gainsOfHead = [[Retained]](repeating: [], count: heads.count)
    for route in routes.indices where gains[route].bytes > 0 {
      guard let owner = owners[route] else { continue }
      gainsOfHead[owner].append(
        type(of: route).retained(count: gains[route].count, bytes: gains[route].bytes))
    }
    let paths = zip(ends(of: heads, owners: owners), routes.nodes(under: heads)).map { end, nodes in
      RetainPath(
        .growth, .suspect, to: routes[end].example, in: routes.tree, count: gains[end].count,
        retained: nodes)
    }
    return Array(zip(paths, gainsOfHead))
  }

  private func type(of route: Int) -> NodeType { heap.type(of: routes[route].example) }

  /// The routes that growth is charged to: the first of the user's objects that became more, and
  /// for what lies under none of those, the first thing that grew.
  private var heads: [Int] {
    let users = routes.topmost { gains[$0].count > 0 && type(of: $0).isUserClass }
    // What lies under such a route is part of its finding, and so is the storage that leads to it.
    var isCharged = routes.owners(among: users).map { $0 != nil }
    for route in routes.indices.reversed() where isCharged[route] {
      if let parent = routes[route].parent { isCharged[parent] = true }
    }
    return users + routes.topmost { !isCharged[$0] && gains[$0].bytes > 0 }
  }

  /// The head that each route's gain belongs to. A route above several belongs to the largest.
  private func owners(among heads: [Int]) -> [Int?] {
    var owners = routes.owners(among: heads)
    let largestFirst = heads.indices.sorted { gains[heads[$0]].bytes > gains[heads[$1]].bytes }
    for position in largestFirst {
      var next = routes[heads[position]].parent
      while let route = next, owners[route] == nil {
        owners[route] = position
        next = routes[route].parent
      }
    }
    return owners
  }

  /// Where each path should end. If a global's growth begins in some library's objects, it goes on
  /// to the first growing object of the global's own module, which is the one that its author
  /// knows.
  private func ends(of heads: [Int], owners: [Int?]) -> [Int] {
    var ends = [Int?](repeating: nil, count: heads.count)
    var moduleOfRoot: [String?] = []
    for route in routes.indices {
      let type = type(of: route)
      moduleOfRoot.append(routes[route].parent.map { moduleOfRoot[$0] } ?? type.root?.module)
      guard let owner = owners[route], ends[owner] == nil, route >= heads[owner],
        gains[route].count > 0,
        type.isUserClass, type.module == moduleOfRoot[route]
      else { continue }
      ends[owner] = route
    }
    return zip(ends, heads).map { $0 ?? $1 }
  }
}

/// Gives each route a number, which is the same for a route of the same names in another heap.
private struct RouteNumbering {
  private struct Step: Hashable {
    let parent: Int?
    let field: String?
    let closure: String?
    let boundMethod: String?
    let root: String?
    let frames: [String?]
    let type: String
  }

  private var numberOfStep: [Step: Int] = [:]

  var count: Int { numberOfStep.count }

  mutating func numbers(of routes: Routes, in heap: HeapGraph, code: CodeDescriptions) -> [Int] {
    var numbers: [Int] = []
    for route in routes.indices.map({ routes[$0] }) {
      let type = heap.type(of: route.example)
      let label = routes.tree.arrival(at: route.example).map { heap.label(of: $0.edge) }
      let closure = label?.closure.flatMap { code[$0] }
      let step = Step(
        parent: route.parent.map { numbers[$0] }, field: label?.field.text,
        closure: closure?.fingerprintKey,
        boundMethod: closure?.boundMethod, root: type.root?.fingerprintKey,
        frames: type.root?.suspendedTask?.frames.map(\.function) ?? [], type: type.name)
      let number = numberOfStep[step] ?? count
      numberOfStep[step] = number
      numbers.append(number)
    }
    return numbers
  }
}
