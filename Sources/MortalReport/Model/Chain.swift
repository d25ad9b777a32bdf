/// The references that keep an object alive, in a heap or in source code.
///
/// Each link holds the holder of the next.
package struct Chain: Equatable, Sendable {
  /// Where the chain comes from, and where it leads.
  package enum Shape: Equatable, Sendable {
    /// The last link holds the first holder. A long loop has more links than the chain shows.
    case loop(length: Int)
    /// A path from a root, whose last link holds the target.
    case path(target: String)
    /// One holder, which is itself what the finding is about.
    case holderAlone
    /// It begins at an object that is retained, though nothing points to it.
    case fromLostObject
    /// It begins at a cycle of other people's objects, and leads to something of the user's.
    case fromForeignCycle
  }

  package var links: [ChainLink]
  package let shape: Shape
  /// The position of the link that the fix is about.
  package let blamed: Int
  /// How many links of a long path are left out, since they only repeat some that it shows.
  package var repeatedLinks = 0
  /// What the last link holds, in a chain that begins at a leak of someone else's.
  package var keptObject: String?

  /// Creates a chain that blames the link at a position, or else its last.
  package init(_ links: [ChainLink], shape: Shape, blaming blamed: Int? = nil) {
    self.links = links
    self.shape = shape
    self.blamed = blamed ?? links.count - 1
  }

  /// Creates a loop that is shown whole, and that blames its last link.
  package static func loop(_ links: [ChainLink]) -> Chain {
    Chain(links, shape: .loop(length: links.count))
  }

  /// Creates a path that blames its last link.
  package static func path(_ links: [ChainLink], to target: String) -> Chain {
    Chain(links, shape: .path(target: target))
  }

  package var target: String? {
    if case .path(let target) = shape { target } else { nil }
  }

  package var loopLength: Int? {
    if case .loop(let length) = shape { length } else { nil }
  }

  /// The line to look at first: the user's that is nearest before the link to break, or else after
  /// it. Only a chain with no line of the user's gives another's.
  package var location: SourceLocation? {
    let nearestFirst = links.prefix(blamed + 1).reversed() + links.dropFirst(blamed + 1)
    let located = nearestFirst.filter { $0.location != nil }
    return (located.first { $0.author == .user } ?? located.first)?.location
  }

  /// The last property or root of the user's, or else the last of all, as in `Registry.sessions`.
  package var holderTitle: String {
    guard let link = links.last(where: { $0.author == .user }) ?? links.last else { return "" }
    guard link.phrase.first == "." else { return link.shortHolder }
    // A name such as `_storage` is part of the workings of a box or a collection.
    let names = link.phrase.prefix { $0 != "[" }.split(separator: ".")
    let written = names.prefix(1) + names.dropFirst().prefix { $0.first != "_" }
    return ([link.shortHolder[...]] + written).joined(separator: ".")
  }

  /// The chain on one line, with no count, size or line number.
  var outline: String { (map(\.sentence) + [target].compactMap(\.self)).joined(separator: " → ") }

  /// The same chain, with the files inside `directory` by their relative paths.
  package func relative(to directory: String) -> Chain {
    var chain = self
    for position in links.indices {
      chain.links[position].location = links[position].location?.relative(to: directory)
      chain.links[position].task?.makePaths(relativeTo: directory)
    }
    return chain
  }
}

extension Chain: RandomAccessCollection {
  package var startIndex: Int { links.startIndex }
  package var endIndex: Int { links.endIndex }

  package subscript(position: Int) -> ChainLink { links[position] }
}

/// One step of a chain: a holder, and the way in which it holds the next.
package struct ChainLink: Equatable, Sendable {
  /// A type with its module, a closure, or a root.
  package var holder: String
  package var shortHolder: String
  /// The name of the property or capture, as in `children`.
  package var via: String
  /// The same for people, as in `.children[…]` or `captures self`.
  package var phrase: String
  package var location: SourceLocation?
  /// Whether no type says that the reference is strong.
  package var isGuessed: Bool
  /// How often the link occurs in a chain that is too long to show whole.
  package var repeats = 1
  package var author = Author.user
  /// The module that declares it, if that is known.
  package var module: String?
  /// Set if the holder is a task.
  package var task: TaskDetails?

  package init(
    holder: String, shortHolder: String, via: String, phrase: String,
    location: SourceLocation? = nil, isGuessed: Bool = false
  ) {
    self.holder = holder
    self.shortHolder = shortHolder
    self.via = via
    self.phrase = phrase
    self.location = location
    self.isGuessed = isGuessed
  }

  /// As in `Post.parent` or `closure in Screen.open() captures self`.
  var sentence: String {
    let isAttached = phrase.first.map { ".[".contains($0) } ?? true
    return shortHolder + (isAttached ? "" : " ") + phrase
  }
}

extension Array {
  /// The same loop of elements, turned so that it ends with the one at `last`.
  package func rotated(toEndAt last: Int) -> [Element] {
    Array(dropFirst(last + 1) + prefix(last + 1))
  }
}
