import MortalGraph
import MortalHeapGraph
import MortalReport
import MortalSystem

/// A loop or a path as the links that a person wrote. A loop ends with the best link to break.
struct FoldedChain {
  /// A longer chain shows a link that it repeats only once.
  private static let longestWhole = 12

  private(set) var links: [FoldedLink] = []
  /// How many links it really has.
  private(set) var length = 0
  /// The names that make two chains the same leak. People store fingerprints of these, so which
  /// links of a long chain give theirs must never change.
  private(set) var fingerprintKeys: [String] = []
  let landmarks: Set<Idiom.Landmark>

  /// A path from an object.
  init(path: [Hop], folder: ChainFolder) {
    landmarks = folder.landmarks(on: path)
    var all: [FoldedLink] = []
    let unfinished = folder.fold(path: path) { all.append($0) }
    // A path to a closure ends inside that.
    if unfinished.closure != nil { all.append(unfinished) }
    setPath(all, keysFromStart: 1)
  }

  /// A path from a global, a stack or pending work, without the workings of the toolchain.
  init(path: [Hop], from start: Node, as root: Root?, folder: ChainFolder) {
    landmarks = folder.landmarks(on: path)
    var all: [FoldedLink] = []
    if path.isEmpty {
      all = [folder.link(from: start)]
    } else {
      let unfinished = folder.fold(path: path) { all.append($0) }
      if unfinished.carriers > 0 { all.append(unfinished) }
    }
    if let root { folder.start(&all[0], at: root) }

    // The raw memory right after pending work is the runtime's own record of that work.
    let startsAtWork = root?.isPendingWork == true || root?.kind == .task
    var written = [all[0]]
    for link in all.dropFirst() {
      if link.holderType?.isContinuationCanary == true {
        // The link before leads to the continuation's own field, which nobody wrote.
        written[written.count - 1].field.removeLastName()
        continue
      }
      let isRecordOfWork = startsAtWork && written.count == 1 && link.isRawMemory
      if link.closure?.isToolchain != true, !isRecordOfWork { written.append(link) }
    }
    setPath(written, keysFromStart: 2)
  }

  init(loop: [Hop], folder: ChainFolder) {
    landmarks = folder.landmarks(on: loop)
    var first: [FoldedLink] = []
    var distinct: [FoldedLink] = []
    var positions: [String: Int] = [:]
    var length = 0
    folder.fold(loop: loop) { link in
      length += 1
      if length <= Self.longestWhole { first.append(link) }
      let key = link.fingerprintKey
      if let position = positions[key] {
        distinct[position].repeats += 1
      } else {
        positions[key] = distinct.count
        distinct.append(link)
      }
    }
    let shown = length <= Self.longestWhole ? first : distinct
    self.length = length
    links = shown.rotated(toEndAt: Self.blamedPosition(in: shown))
    let keys = links.suffix(2 * Self.longestWhole).map(\.fingerprintKey)
    fingerprintKeys = length > keys.count ? keys.sorted() : keys
  }

  /// Of equally fit links, names decide. So equal loops end alike, wherever the search entered
  /// them.
  private static func blamedPosition(in loop: [FoldedLink]) -> Int {
    var blames = loop.map(\.blame)
    // In `onTap = { helper.run() }`, the closure owns the helper. If that has a link to its owner,
    // a weak capture would free it before its work is done.
    if blames.contains(Blame(.backReference)) {
      for (position, link) in loop.enumerated()
      where link.closure != nil && link.isSoleOwner && !link.capturesItsOwnClass {
        let next = loop[(position + 1) % loop.count]
        if next.isUsers, next.blame == Blame(.backReference) { blames[position] = Blame(.element) }
      }
    }
    let keys = loop.map(\.fingerprintKey)
    let fittest = blames.max()
    let candidates = loop.indices.filter { blames[$0] == fittest }
    return candidates.min {
      keys.rotated(toEndAt: $0).lexicographicallyPrecedes(keys.rotated(toEndAt: $1))
    } ?? 0
  }

  private mutating func setPath(_ all: [FoldedLink], keysFromStart: Int) {
    let keys = all.map(\.fingerprintKey)
    length = all.count
    links = all
    fingerprintKeys = keys
    guard all.count > Self.longestWhole else { return }
    links = Self.withoutRepeats(all, keys: keys)
    fingerprintKeys = Array(
      keys.prefix(keysFromStart) + keys.suffix(Self.longestWhole - keysFromStart))
  }

  /// Takes out each stretch that comes back to a link which the path has passed, as a list's does.
  /// Every link that stays still leads to the type of the next. A link that occurs once always
  /// stays.
  private static func withoutRepeats(_ all: [FoldedLink], keys: [String]) -> [FoldedLink] {
    let occurrences = Dictionary(keys.map { ($0, 1) }, uniquingKeysWith: +)
    var kept: [(key: String, link: FoldedLink)] = []
    for (key, link) in zip(keys, all) {
      let repeating = kept.reversed().prefix { occurrences[$0.key] != 1 }
      if let distance = Array(repeating).firstIndex(where: { $0.key == key }) {
        kept.removeLast(distance + 1)
      }
      kept.append((key, link))
    }
    return kept.map { key, link in
      var link = link
      link.repeats = occurrences[key] ?? 1
      return link
    }
  }

  /// Whether the user's code declares any of its references.
  var isUsers: Bool { links.contains(where: \.isUsers) }

  /// Whether only the toolchain's code does.
  var isToolchains: Bool { links.allSatisfy { $0.author == .toolchain || $0.root != nil } }

  var reportedAsLoop: Chain { Chain(links.map(\.reported), shape: .loop(length: length)) }

  func reported(as shape: Chain.Shape, blaming blamed: Int? = nil) -> Chain {
    var chain = Chain(links.map(\.reported), shape: shape, blaming: blamed)
    chain.repeatedLinks = length - links.count
    if shape == .fromLostObject || shape == .fromForeignCycle {
      chain.keptObject = links.last?.target?.shortName
    }
    return chain
  }

  /// Orders chains by length, then by names, and then by lines.
  func comesBefore(_ other: FoldedChain) -> Bool {
    if length != other.length { return length < other.length }
    if fingerprintKeys != other.fingerprintKeys {
      return fingerprintKeys.lexicographicallyPrecedes(other.fingerprintKeys)
    }
    return links.map { $0.location?.line ?? 0 }.lexicographicallyPrecedes(
      other.links.map { $0.location?.line ?? 0 })
  }
}

/// What makes two links need one and the same edit.
struct LinkIdentity: Hashable {
  let key: String
  let location: SourceLocation?

  init(_ link: FoldedLink) {
    // Without a line, only what they capture tells the closures of one function apart.
    let captured = link.closure != nil && link.location == nil ? link.target?.genericName : nil
    key = [link.genericKey, captured].compactMap(\.self).joined(separator: " ")
    location = link.location
  }
}
