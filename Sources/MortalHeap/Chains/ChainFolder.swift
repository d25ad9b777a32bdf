import MortalGraph

/// Turns a loop of blocks into the links that a person wrote.
///
/// Boxes, contexts, thunks and collections' storage become part of the link that leads to them,
/// and each closure becomes a holder of its own.
struct ChainFolder {
  /// A loop with more links than this shows each distinct link once.
  static let longestShown = 12

  let heap: HeapGraph
  let closures: [ClosureSite: ClosureDescription]

  /// Calls `emit` with each link of the loop in turn.
  func fold(_ loop: [Hop], emit: (WrittenLink) -> Void) {
    let rotation = start(of: loop)
    var link = WrittenLink(holder: .object(heap.type(of: loop[rotation].source)))
    var first: WrittenLink?
    func finish(_ finished: WrittenLink) {
      if first == nil { first = finished } else { emit(finished) }
    }

    for position in loop.indices {
      let hop = loop[(rotation + position) % loop.count]
      let (label, target) = (heap.label(of: hop.edge), heap.links.target(of: hop.edge))
      extend(&link, with: label)
      let next = heap.label(of: loop[(rotation + position + 1) % loop.count].edge)
      if let closure = closure(of: label, followedBy: next) {
        finish(link)
        link = WrittenLink(holder: .closure(closure))
        // A closure with one captured object uses that object as its context.
        if isVisible(target) { link.variable = closure.name(of: .init(index: 0, count: 1)) }
      }
      guard isVisible(target) else {
        link.carriers += 1
        continue
      }
      link.target = heap.type(of: target)
      nameSelf(in: &link)
      finish(link)
      link = WrittenLink(holder: .object(heap.type(of: target)))
    }

    // With no object to begin at, the loop began in the middle of its last closure's link.
    if !isVisible(loop[rotation].source) {
      if let first { extend(&link, with: heap.label(of: loop[rotation].edge), path: first.path) }
      emit(link)
    } else if let first {
      emit(first)
    }
  }

  private func isVisible(_ node: Node) -> Bool {
    heap.kind(of: node) == .instance || heap.kind(of: node) == .raw
  }

  private func start(of loop: [Hop]) -> Int {
    loop.firstIndex { isVisible($0.source) }
      ?? loop.indices.first { index in
        let next = heap.label(of: loop[(index + 1) % loop.count].edge)
        return closure(of: heap.label(of: loop[index].edge), followedBy: next) != nil
      } ?? 0
  }

  /// The closure that an edge is the context of, unless the compiler made it.
  private func closure(of label: EdgeLabel, followedBy next: EdgeLabel) -> ClosureDescription? {
    guard let site = label.closure else { return nil }
    let closure = closures[site] ?? ClosureDescription()
    guard let function = closure.function else {
      // With no symbol to go by, a context that holds just another closure is taken for a thunk's.
      return next.closure != nil && next.capture?.count == 1 && next.path.isEmpty ? nil : closure
    }
    return function.kind == .thunk ? nil : closure
  }

  private func extend(_ link: inout WrittenLink, with label: EdgeLabel, path: String? = nil) {
    if let closure = link.closure, link.carriers == 1, let capture = label.capture {
      link.variable = closure.name(of: capture)
    }
    if link.path.utf8.count < 200 {
      link.path += path ?? label.path
    } else if link.path.last != "…" {
      link.path += "…"
    }
    if !label.path.isEmpty || link.carriers > 0 { link.slot = label.slot }
    link.isGuessed = link.isGuessed || label.strength != .strong
  }

  /// With no better evidence, an object of the class that a closure was written in is its `self`.
  private func nameSelf(in link: inout WrittenLink) {
    guard let closure = link.closure, link.variable == nil, link.path.isEmpty, link.carriers <= 1,
      closure.mayCaptureSelf,
      let owner = closure.function?.owner, link.target?.lineage.contains(owner) == true
    else { return }
    link.variable = "self"
  }
}
