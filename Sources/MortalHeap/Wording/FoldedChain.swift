import MortalGraph
import MortalHeapGraph
import MortalReport
import MortalSystem

/// A loop or a path as the links that a person wrote. A loop ends with the best link to break.
struct FoldedChain {
  /// A longer path loses its middle, and a longer loop shows each distinct link once.
  private static let longestShown = 12

  private(set) var links: [FoldedLink] = []
  /// How many links a loop really has.
  private(set) var loopLength = 0

  /// A path from an object.
  init(path: [Hop], folder: ChainFolder) {
    folder.fold(path: path) { links.append($0) }
    shorten(keepingFirst: 1)
  }

  /// A path from a global, a stack or pending work, without the workings of the toolchain.
  init(path: [Hop], from start: Node, as root: Root?, folder: ChainFolder) {
    var all: [FoldedLink] = []
    if path.isEmpty {
      all = [FoldedLink(holder: .object(folder.heap.type(of: start)))]
    } else {
      let unfinished = folder.fold(path: path) { all.append($0) }
      if unfinished.carriers > 0 { all.append(unfinished) }
    }
    if let root {
      all[0].holder = .root(root, root.site.flatMap { folder.code[$0]?.location })
      if root.kind != .global { all[0].field = FieldPath() }
    }

    // The raw memory right after pending work is the runtime's own record of that work.
    let startsAtWork = root?.isPendingWork == true || root?.kind == .task
    links = [all[0]]
    for link in all.dropFirst() {
      if link.holderType?.isContinuationCanary == true {
        // The link before leads to the continuation's own field, which nobody wrote.
        links[links.count - 1].field.removeLastName()
        continue
      }
      let isRecordOfWork = startsAtWork && links.count == 1 && link.isRawMemory
      if link.closure?.isToolchain != true, !isRecordOfWork { links.append(link) }
    }
    shorten(keepingFirst: 2)
  }

  init(loop: [Hop], folder: ChainFolder) {
    var first: [FoldedLink] = []
    var distinct: [FoldedLink] = []
    var positions: [String: Int] = [:]
    folder.fold(loop: loop) { link in
      loopLength += 1
      if loopLength <= Self.longestShown { first.append(link) }
      let key = link.fingerprintKey
      if let position = positions[key] {
        distinct[position].repeats += 1
      } else {
        positions[key] = distinct.count
        distinct.append(link)
      }
    }
    let shown = loopLength <= Self.longestShown ? first : distinct
    links = shown.rotated(toEndAt: Self.blamedPosition(in: shown)).suffix(2 * Self.longestShown)
  }

  /// Of equally fit links, names decide. So equal loops end alike, wherever the search entered
  /// them.
  private static func blamedPosition(in loop: [FoldedLink]) -> Int {
    let blames = loop.map(\.blame)
    let keys = loop.map(\.fingerprintKey)
    let fittest = blames.max()
    let candidates = loop.indices.filter { blames[$0] == fittest }
    return candidates.min {
      keys.rotated(toEndAt: $0).lexicographicallyPrecedes(keys.rotated(toEndAt: $1))
    } ?? 0
  }

  private mutating func shorten(keepingFirst count: Int) {
    guard links.count > Self.longestShown else { return }
    links = links.prefix(count) + links.suffix(Self.longestShown - count)
  }

  /// The names that make two chains the same leak.
  var fingerprintKeys: [String] {
    let keys = links.map(\.fingerprintKey)
    return loopLength > links.count ? keys.sorted() : keys
  }

  /// Whether the user's code declares any of its references.
  var isUsers: Bool { links.contains(where: \.isUsers) }

  func reported(as shape: Chain.Shape) -> Chain { Chain(links.map(\.reported), shape: shape) }
}
