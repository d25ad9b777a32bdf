import MortalGraph
import MortalReport

/// A loop or a path in the author's words. The best link to break comes last.
struct Chain {
  /// A loop with more links than this shows each distinct link once.
  private static let longestShown = 12

  /// Property names that usually point back at an owner.
  private static let backReferences = [
    "parent", "owner", "delegate", "datasource", "superview", "previous", "prev", "back",
    "container", "coordinator", "controller", "manager", "host", "root",
  ]

  /// Collections of objects that are told about their holder, and that it should not own.
  private static let audiences = ["listeners", "observers", "delegates", "subscribers"]
  private static let forwardReferences = ["child", "sub", "next", "first", "content"]

  private(set) var links: [(link: WrittenLink, repeats: Int)] = []
  /// How many links the loop really has.
  private(set) var length = 0

  init(path: [Hop], folder: ChainFolder) {
    folder.fold(path: path) { links.append(($0, 1)) }
    if links.count > Self.longestShown {
      links.removeSubrange(1..<links.count - Self.longestShown + 1)
    }
    length = links.count
  }

  /// A path from a global, a stack or pending work, without the workings of the toolchain.
  init(path: [Hop], from start: Node, as holder: Holder?, folder: ChainFolder) {
    var all = [WrittenLink(holder: .object(folder.heap.type(of: start)))]
    if !path.isEmpty {
      all = []
      let last = folder.fold(path: path) { all.append($0) }
      if last.carriers > 0 { all.append(last) }
    }
    if let holder {
      all[0].holder = .root(holder, holder.site.flatMap { folder.closures[$0]?.location })
      if holder.kind != .global { all[0].place = Place() }
    }
    var isAtStart = holder?.isPendingWork == true || holder?.kind == .task
    for (position, link) in all.enumerated() {
      let isRaw = link.holderName == NodeType.raw.name
      let isCanary = link.shortHolderName == Frameworks.checkedContinuation
      if isCanary, let last = links.indices.last { links[last].link.place.removeLastName() }
      let isWorkings = link.closure?.isToolchain == true || isCanary
      guard position == 0 || !isWorkings && !(isRaw && isAtStart) else {
        continue
      }
      if position > 0 { isAtStart = false }
      links.append((link, 1))
    }
    if links.count > Self.longestShown {
      links.removeSubrange(2..<links.count - Self.longestShown + 2)
    }
    length = links.count
  }

  init(loop: [Hop], folder: ChainFolder) {
    var all: [WrittenLink] = []
    var positions: [String: Int] = [:]
    folder.fold(loop: loop) { link in
      length += 1
      if length <= Self.longestShown { all.append(link) }
      let position = positions[link.identity] ?? links.count
      if position == links.count {
        positions[link.identity] = position
        links.append((link, 0))
      }
      links[position].repeats += 1
    }
    if length <= Self.longestShown { links = all.map { ($0, 1) } }

    let identities = links.map(\.link.identity)
    let last = links.indices.min { left, right in
      let ranks = (Self.rank(links[left].link), Self.rank(links[right].link))
      guard ranks.0 == ranks.1 else { return ranks.0 < ranks.1 }
      return identities.rotated(toEndAt: left).lexicographicallyPrecedes(
        identities.rotated(toEndAt: right))
    }
    links = links.rotated(toEndAt: last ?? 0)
    links = links.suffix(2 * Self.longestShown)
  }

  /// The names that make two chains the same leak.
  var identity: [String] {
    let identities = links.map(\.link.identity)
    return length > links.count ? identities.sorted() : identities
  }

  var reported: [ChainLink] {
    links.map { link, repeats in
      var reported = link.reported
      reported.repeats = repeats
      return reported
    }
  }

  /// The properties that are as likely as the last link to be the one that should be weak.
  var equallyLikelyProperties: [WrittenLink] {
    let all = links.map(\.link)
    return all.last.map(Self.rank) == 4 ? all.filter { Self.rank($0) == 4 } : []
  }

  /// How fit a link is to be broken; lower is better.
  private static func rank(_ link: WrittenLink) -> Int {
    if case .object(let type) = link.holder, type.kind == .raw { return 2 }
    guard link.isUsers else { return 7 }
    if link.closure != nil {
      return link.target == nil ? 3 : link.target?.isUserClass == true ? 0 : 1
    }
    let name = link.names.lowercased()
    if link.target?.isUserClass == true, audiences.contains(where: name.hasSuffix) { return 2 }
    guard link.place.slot != .other, link.target?.isUserClass == true else { return 6 }
    func isAmong(_ names: [String]) -> Bool {
      names.contains { name.hasSuffix($0) || name.hasPrefix($0) }
    }
    return isAmong(backReferences) ? 2 : isAmong(forwardReferences) ? 5 : 4
  }
}

extension Array {
  fileprivate func rotated(toEndAt last: Int) -> [Element] {
    Array(dropFirst(last + 1) + prefix(last + 1))
  }
}
