/// Links that are due, in the order in which they run. A link is in at most one list.
@usableFromInline
struct Links {
  private var first: Link?
  private unowned(unsafe) var last: Link?

  init() {}

  init(_ link: Link) {
    first = link
    last = link
  }

  /// Takes over links that are chained already.
  fileprivate init(startingAt link: consuming Link?) {
    last = link?.previous
    first = link
  }

  var isEmpty: Bool { first == nil }

  mutating func append(_ link: Link) { append(contentsOf: Links(link)) }

  mutating func append(contentsOf others: Links) { self = self + others }

  mutating func prepend(_ others: consuming Links) {
    guard !others.isEmpty else { return }
    if isEmpty { last = others.last } else { others.last?.next = first.take() }
    first = others.first.take()
  }

  mutating func popFirst() -> Link? {
    guard let link = first.take() else { return nil }
    first = link.next.take()
    if first == nil { last = nil }
    return link
  }

  mutating func takeAll() -> Links {
    var all = Links()
    swap(&all, &self)
    return all
  }

  static func + (first: Links, second: Links) -> Links {
    var joined = second
    joined.prepend(first)
    return joined
  }
}

/// The links that wait for a cell, in one word: the first link's `previous` is the last link.
struct WaitList {
  private var first: Link?

  /// - Complexity: O(links).
  var all: [Link] { first.map { Array(sequence(first: $0, next: \.next)) } ?? [] }

  mutating func append(_ link: consuming Link) {
    guard let first else {
      link.previous = copy link
      self.first = link
      return
    }
    let last = first.previous
    link.previous = last
    first.previous = copy link
    last?.next = link
  }

  mutating func remove(_ link: Link) {
    let after = link.next.take()
    (after ?? first)?.previous = link.previous
    if link === first { first = after } else { link.previous?.next = after }
  }

  mutating func takeAll() -> Links { Links(startingAt: first.take()) }
}
