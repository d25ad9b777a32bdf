import MortalGraph
import MortalHeapGraph
import MortalRuntime

/// Turns a path of blocks into the links that a person wrote.
///
/// Boxes, contexts, thunks and collections' storage become part of the link that leads to them,
/// and each closure becomes a holder of its own. So the blocks `Screen`, array storage, a thunk's
/// context, a closure's context and `Model` give two links: `Screen.handlers[…]`, and `closure in
/// Screen.open() captures model`.
struct ChainFolder {
  let heap: HeapGraph
  let code: CodeDescriptions

  /// Calls `emit` with each link of a loop in turn.
  func fold(loop: [Hop], emit: (FoldedLink) -> Void) {
    let rotation = start(of: loop)
    let hops = Array(loop[rotation...] + loop[..<rotation])
    guard !isVisible(hops[0].source) else {
      fold(path: hops, emit: emit)
      return
    }
    // With no object to begin at, the first link is really the end of the last one.
    var first: FoldedLink?
    var last = fold(path: hops) { if first == nil { first = $0 } else { emit($0) } }
    if first != nil { extend(&last, with: heap.label(of: hops[0].edge)) }
    emit(last)
  }

  /// Calls `emit` with each link of a path in turn, and returns the one that it ends inside.
  @discardableResult
  func fold(path: [Hop], emit: (FoldedLink) -> Void) -> FoldedLink {
    var link = FoldedLink(holder: .object(heap.type(of: path[0].source)))
    for (position, hop) in path.enumerated() {
      let label = heap.label(of: hop.edge)
      let target = heap.target(of: hop)
      extend(&link, with: label)
      if let closure = closure(at: position, of: path) {
        emit(link)
        link = FoldedLink(holder: .closure(closure))
        // A closure with one captured object uses that object as its context.
        if isVisible(target) { link.variable = closure.name(of: .sole) }
      }
      // One block of raw memory says as much as several in a row.
      let isMoreRawMemory =
        link.isRawMemory && heap.kind(of: target) == .raw
        && label.strength != .unowned
      guard isVisible(target), !isMoreRawMemory else {
        link.carriers += 1
        continue
      }
      link.target = heap.type(of: target)
      if let mark = link.target?.mark, mark.isGone {
        let name = if case .deinitialised(let name) = mark { name } else { "" }
        link.target = NodeType(.raw, name: name, lineage: [name])
        link.isGuessed = false
      }
      nameSelf(in: &link)
      emit(link)
      link = FoldedLink(holder: .object(heap.type(of: target)))
    }
    return link
  }

  private func isVisible(_ node: Node) -> Bool {
    heap.kind(of: node) == .instance || heap.kind(of: node) == .raw
  }

  private func start(of loop: [Hop]) -> Int {
    let firstObject = loop.firstIndex { isVisible($0.source) }
    return firstObject ?? loop.indices.first { closure(at: $0, of: loop) != nil } ?? 0
  }

  /// The closure whose context a hop leads to, unless the compiler made it.
  private func closure(at position: Int, of hops: [Hop]) -> CodeDescription? {
    guard let site = heap.label(of: hops[position].edge).closure else { return nil }
    let closure = code[site] ?? CodeDescription()
    guard let function = closure.function else {
      // With no symbol to go by, a context that holds just another closure is taken for a thunk's.
      let next = heap.label(of: hops[(position + 1) % hops.count].edge)
      let isThunk = next.closure != nil && next.field.capture == .sole && next.field.isEmpty
      return isThunk ? nil : closure
    }
    return function.kind == .thunk || function.module == Toolchain.ownLibrary ? nil : closure
  }

  private func extend(_ link: inout FoldedLink, with label: EdgeLabel) {
    if let closure = link.closure, link.carriers == 1, let capture = label.field.capture {
      link.variable = closure.name(of: capture)
    }
    link.field.extend(by: label.field)
    if !label.field.isEmpty || link.carriers > 0 { link.field.slot = label.field.slot }
    link.isGuessed = link.isGuessed || label.strength != .strong
  }

  /// With no better evidence, an object of the class that a closure was written in is its `self`.
  private func nameSelf(in link: inout FoldedLink) {
    guard let closure = link.closure, link.variable == nil, link.isDirect, closure.mayCaptureSelf,
      let owner = closure.function?.owner, link.target?.lineage.contains(owner) == true
    else { return }
    link.variable = "self"
  }
}
