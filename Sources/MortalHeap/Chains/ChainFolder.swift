import MortalGraph

/// Turns a path of blocks into the links that a person wrote.
///
/// Boxes, contexts, thunks and collections' storage become part of the link that leads to them,
/// and each closure becomes a holder of its own.
struct ChainFolder {
  let heap: HeapGraph
  let closures: [ClosureSite: ClosureDescription]

  /// Calls `emit` with each link of a loop in turn.
  func fold(loop: [Hop], emit: (WrittenLink) -> Void) {
    let rotation = start(of: loop)
    let hops = Array(loop[rotation...] + loop[..<rotation])
    guard !isVisible(hops[0].source) else {
      fold(path: hops, emit: emit)
      return
    }
    // With no object to begin at, the first link is really the end of the last one.
    var first: WrittenLink?
    var last = fold(path: hops) { if first == nil { first = $0 } else { emit($0) } }
    if first != nil { extend(&last, with: heap.label(of: hops[0].edge)) }
    emit(last)
  }

  /// Calls `emit` with each link of a path in turn, and returns the one that it ends inside.
  @discardableResult
  func fold(path: [Hop], emit: (WrittenLink) -> Void) -> WrittenLink {
    var link = WrittenLink(holder: .object(heap.type(of: path[0].source)))
    for (position, hop) in path.enumerated() {
      let (label, target) = (heap.label(of: hop.edge), heap.links.target(of: hop.edge))
      extend(&link, with: label)
      let next = { heap.label(of: path[(position + 1) % path.count].edge) }
      if label.closure != nil, let closure = closure(of: label, followedBy: next()) {
        emit(link)
        link = WrittenLink(holder: .closure(closure))
        // A closure with one captured object uses that object as its context.
        if isVisible(target) { link.variable = closure.name(of: .init(index: 0, count: 1)) }
      }
      // One block of raw memory says as much as several in a row.
      let isMoreRawMemory =
        link.closure == nil && link.holderName == NodeType.raw.name && heap.kind(of: target) == .raw
        && label.strength != .unowned
      guard isVisible(target), !isMoreRawMemory else {
        link.carriers += 1
        continue
      }
      link.target = heap.type(of: target)
      if case .gone(let name) = link.target?.mark {
        link.target = NodeType(kind: .raw, name: name, shortName: name, lineage: [name])
        link.isGuessed = false
      }
      nameSelf(in: &link)
      emit(link)
      link = WrittenLink(holder: .object(heap.type(of: target)))
    }
    return link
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
      return next.closure != nil && next.place.capture?.count == 1 && next.place.path.isEmpty
        ? nil : closure
    }
    return function.kind == .thunk || function.module == Toolchain.ownLibrary ? nil : closure
  }

  private func extend(_ link: inout WrittenLink, with label: EdgeLabel) {
    if let closure = link.closure, link.carriers == 1, let capture = label.place.capture {
      link.variable = closure.name(of: capture)
    }
    link.place.extend(by: label.place)
    if !label.place.path.isEmpty || link.carriers > 0 { link.place.slot = label.place.slot }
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
