import MortalGraph
import MortalHeapGraph
import MortalReport
import MortalSystem

/// How much lies on a route.
struct RouteSize {
  var count = 0
  var bytes = 0
}

/// All that is kept of a heap in order to compare a later one with it.
struct HeapSummary {
  /// By the numbers of a ``RouteNumbering``.
  fileprivate(set) var sizes: [RouteSize]
  let account: MemoryAccount
  /// Where the blocks of each route were allocated; `nil` unless stacks were recorded.
  fileprivate(set) var allocations: [Int: [Allocation]]?

  subscript(number: Int) -> RouteSize { number < sizes.count ? sizes[number] : RouteSize() }
}

/// One heap, with its blocks sorted into routes that can be matched with another heap's.
struct Look {
  /// What the size of a block is taken to be.
  enum Measure {
    case resident
    /// A collection counts by its length, since its capacity grows in steps.
    case used
  }

  let snapshot: HeapSnapshot
  let code: CodeDescriptions
  let whole: WholeHeap
  let routes: Routes
  let numbers: [Int]
  private(set) var summary: HeapSummary

  private let parts: BlockParts

  var heap: HeapGraph { snapshot.graph }

  init(at original: HeapSnapshot, by measure: Measure, numbering: inout RouteNumbering) {
    let snapshot = original.tellingAuthorsApart(alsoLookingUp: original.graph.sites)
    let heap = snapshot.graph
    let whole = WholeHeap(heap)
    self.snapshot = snapshot
    self.whole = whole
    code = snapshot.lookUpCode(heap.sites)
    routes = Routes(whole.tree, in: heap)
    parts = BlockParts(of: whole)
    numbers = numbering.numbers(of: routes, in: heap, code: code)
    summary = HeapSummary(
      sizes: Array(repeating: RouteSize(), count: numbering.count),
      account: MemoryAccount(of: snapshot, parts: parts))

    for route in routes.indices {
      summary.sizes[numbers[route]].count += routes[route].count
      summary.sizes[numbers[route]].bytes += routes[route].bytes
    }
    // Spare room includes the pages that were never written.
    let spare = measure == .used ? heap.use.spare : []
    let hasSpare = Set(spare.map(\.node))
    for unused in spare + heap.use.untouched.filter({ !hasSpare.contains($0.node) })
    where whole.tree.contains(unused.node) {
      summary.sizes[numbers[routes.route(of: unused.node)]].bytes -= unused.bytes
    }
    summary.allocations = allocationsByRoute
  }

  private var allocationsByRoute: [Int: [Allocation]]? {
    let nodes = (heap.allocations?.nodes ?? []).filter(whole.tree.contains)
    guard let names = StackNames(for: nodes, in: snapshot) else { return nil }
    let byNumber = Dictionary(grouping: nodes) { numbers[routes.route(of: $0)] }
    return byNumber.mapValues { names.allocations(in: StackTally(of: $0, in: heap)) }
  }

  func type(of route: Int) -> NodeType { heap.type(of: routes[route].example) }

  func part(of route: Int) -> MemoryAccount.Part { parts[routes[route].example] }

  /// The reference by which a route is reached; `nil` at a start.
  func label(to route: Int) -> EdgeLabel? {
    routes.tree.arrival(at: routes[route].example).map { heap.label(of: $0.edge) }
  }
}

/// Gives each route a number, which is the same for a route of the same names in another heap.
struct RouteNumbering {
  private struct Step: Hashable {
    let parent: Int?
    let field: String?
    let closure: String?
    let boundMethod: String?
    let root: String?
    let frames: [String?]
    let type: String
    let role: NodeType.Role?
  }

  /// The name of the type on each numbered route.
  private(set) var typeNames: [String] = []

  private var numberOfStep: [Step: Int] = [:]

  var count: Int { typeNames.count }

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
        frames: type.root?.suspendedTask?.frames.map(\.function) ?? [], type: type.name,
        role: type.role == .cache ? .cache : nil)
      let number = numberOfStep[step] ?? count
      if number == count {
        numberOfStep[step] = number
        typeNames.append(type.role == .cache ? "cache" : type.name)
      }
      numbers.append(number)
    }
    return numbers
  }
}
