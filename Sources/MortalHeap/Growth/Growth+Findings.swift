import MortalGraph
import MortalHeapGraph
import MortalReport
import MortalSystem

extension Growth {
  /// A finding, and the numbers of the routes whose gains it has.
  typealias Entry = (finding: Finding, numbers: Set<Int>)

  /// One entry for each cause. Causes that read alike are merged.
  func entries(withAddresses: Bool, hasKnownSize: Bool) -> [Entry] {
    let writer = FindingWriter(heap: look.heap, code: look.code, listsAddresses: withAddresses)
    let described = zip(causes, paths(listingNodes: withAddresses)).map {
      (finding: writer.draft(for: $1).finding, cause: $0, path: $1)
    }
    return Dictionary(grouping: described, by: \.finding.identity).values.map { duplicates in
      let members = duplicates.flatMap(\.cause.members)
      let numbers = Set(members.map { look.numbers[$0] })
      var memory = RetainedMemory(
        members.map { look.type(of: $0).retained(count: gains[$0].count, bytes: gains[$0].bytes) },
        addresses: writer.addresses(of: duplicates.flatMap(\.path.retained)),
        hasKnownSize: hasKnownSize)
      memory.allocations = allocations(onRoutesNumbered: numbers)
      let count = duplicates.reduce(0) { $0 + $1.path.count }
      var finding = duplicates[0].finding.occurring(count, retaining: memory)
      if duplicates.allSatisfy({ !$0.path.lostSizes.isEmpty }),
        let location = memory.allocations?.first?.location
      {
        finding.fix = PathAdvice.fix(forBlocksLostAt: location)
      }
      if members.contains(where: {
        look.type(of: $0).role == .sideTable && look.type(of: $0).isGone
      }) {
        finding.fix.cause =
          finding.fix.cause ?? "a weak reference keeps a side table even when it has become nil"
      }
      return (finding, numbers)
    }
  }

  /// Where the blocks were allocated that some routes have gained.
  private func allocations(onRoutesNumbered numbers: Set<Int>) -> [Allocation]? {
    guard let now = look.summary.allocations else { return nil }
    let before = numbers.flatMap { earlier.allocations?[$0] ?? [] }
    return (numbers.flatMap { now[$0] ?? [] } + before.map(\.negated)).summed
  }

  /// The code that the entries mention.
  var mentionedCode: CodeDescriptions {
    let sites = look.heap.sites(on: causes.map { path(to: end(of: $0), retained: []) })
    return look.code.filter { sites.contains($0.key) }
  }

  private func paths(listingNodes: Bool) -> [RetainPath] {
    let lost = causes.map { look.part(of: $0.head) == .lostBlocks }
    // Listing the nodes takes a pass over the heap, and only some of the advice is about them.
    let needsNodes = listingNodes || lost.contains(true) || !look.heap.use.windows.isEmpty
    let nodes = needsNodes ? look.routes.nodes(under: causes.map(\.head)) : causes.map { _ in [] }
    let paths = causes.enumerated().map { position, cause in
      var path = path(to: end(of: cause), retained: nodes[position])
      if cause.isSwelling, look.type(of: cause.head).kind == .carrier { path.count = 0 }
      if lost[position] {
        path.lostSizes = Dictionary(
          nodes[position].map { (look.heap[$0].bytes, 1) }, uniquingKeysWith: +)
      }
      path.isQueuedWork = isQueuedWork(cause)
      return path
    }
    return look.whole.withOtherHolders(paths)
  }

  /// Dispatch keeps each piece of work in raw memory, with a block that has its closure.
  private func isQueuedWork(_ cause: Cause) -> Bool {
    let head = look.type(of: cause.head)
    return (head == .raw || head == .block)
      && cause.members.contains { look.type(of: $0).kind == .block && gains[$0].count > 1 }
      && look.part(of: cause.head) != .lostBlocks
  }

  private func path(to end: Int, retained: [Node]) -> RetainPath {
    RetainPath(
      .growth, .suspect, to: look.routes[end].example, in: look.routes.tree,
      count: gains[end].count, retained: retained)
  }
}
