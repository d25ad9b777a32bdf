import MortalGraph
import MortalHeapGraph
import MortalReport
import MortalRuntime
import MortalSystem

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
      var hasLinks = false
      var unfinished = fold(path: hops) {
        hasLinks = true
        emit($0)
      }
      // Blocks of raw memory in a row are one link, and a loop may have no other.
      unfinished.target = heap.type(of: hops[0].source)
      if !hasLinks { emit(unfinished) }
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
    var link = self.link(from: path[0].source)
    var holder = path[0].source
    for (position, hop) in path.enumerated() {
      let label = heap.label(of: hop.edge)
      let target = heap.target(of: hop)
      extend(&link, with: label)
      if let closure = closure(at: position, of: path) {
        emit(declared(link))
        link = FoldedLink(
          holder: .closure(closure), author: closure.author, location: closure.location)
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
      link.isSoleOwner =
        heap[target].strongCount == 1 && (target != holder || heap.type(of: target).isWorkItem)

      if let mark = link.target?.mark, mark.isGone {
        let name = if case .deinitialised(let name) = mark { name } else { "" }
        link.target = NodeType(.raw, name: name, lineage: [name])
        link.isGuessed = false
      }
      nameSelf(in: &link)
      emit(declared(link))
      link = self.link(from: target)
      holder = target

    }
    return declared(link)
  }

  /// A link that begins at a node, and leads nowhere yet.
  func link(from node: Node) -> FoldedLink {
    let type = heap.type(of: node)
    return FoldedLink(
      holder: .object(type),
      author: type.isUserClass ? .user : type.isDependencyClass ? .dependency : .toolchain)
  }

  /// Makes a link begin at a root.
  func start(_ link: inout FoldedLink, at root: Root) {
    let resumePoint = root.site.map { code[$0] ?? CodeDescription() }
    link.holder = .root(root)
    link.location = resumePoint?.location
    link.author = resumePoint?.author ?? root.module.map(author(ofModule:)) ?? .toolchain
    link.task = details(of: root)
    if root.kind != .global { link.field = FieldPath() }
  }

  /// The names of the types, properties and closures that some hops pass, the hidden ones included.
  func landmarks(on hops: [Hop]) -> Set<Idiom.Landmark> {
    var landmarks = Set<Idiom.Landmark>()
    for type in Set(hops.map { heap.typeIndex(of: $0.source) }) {
      landmarks.insert(.type(heap.types[type].genericName))
      landmarks.formUnion(heap.types[type].lineage.map(Idiom.Landmark.kind(of:)))
    }
    for label in Set(hops.map { heap.labelIndex(of: $0.edge) }).map({ heap.labels[$0] }) {
      for name in label.field.names.split(separator: ".") {
        landmarks.insert(.property(String(name.drop { $0 == "_" })))
      }
      if let closure = label.closure.flatMap({ code[$0] }), closure.author != .user,
        let owner = closure.function?.owner
      {
        landmarks.insert(.code(of: owner))
      }
    }
    return landmarks
  }

  private func author(ofModule module: String) -> Author {
    heap.types.contains { $0.isDependencyClass && $0.module == module }
      && !heap.types.contains { $0.isUserClass && $0.module == module } ? .dependency : .user
  }

  func details(of root: Root) -> TaskDetails? {
    guard root.kind == .task else { return nil }
    guard let task = root.suspendedTask else {
      return TaskDetails(state: root == .mainTask ? .waiting : .running)
    }
    func shown(_ frame: SuspendedTask.Frame) -> TaskDetails.Frame {
      let known = code[frame.site]
      let scope = frame.function ?? "top-level code"
      return TaskDetails.Frame(
        function: known?.function?.kind == .closure ? "a closure in \(scope)" : scope,
        location: known?.location, author: known?.author ?? .user)
    }
    func namingFrame(of frames: [SuspendedTask.Frame]) -> TaskDetails.Frame? {
      TaskDetails(state: .waiting, stack: frames.map(shown)).namingFrame
    }
    let state: TaskDetails.State = task.isCancelled ? .cancelled : .waiting
    let asyncLets = task.asyncLets.map {
      TaskDetails(
        state: $0.isRunning ? .running : state, stack: $0.frames.map(shown),
        parent: namingFrame(of: task.frames))
    }
    return TaskDetails(
      state: state, stack: task.frames.map(shown), parent: namingFrame(of: task.parentsFrames),
      asyncLets: asyncLets)
  }

  /// The same link with the line of its property, if it is one.
  private func declared(_ link: FoldedLink) -> FoldedLink {
    let name = link.field.firstName
    let classes = (link.holderType?.sites ?? []).lazy.compactMap { code[$0] }
    guard let declaration = classes.first(where: { $0.propertyLines[name] != nil }),
      let file = declaration.location?.file, let line = declaration.propertyLines[name]
    else { return link }
    var link = link
    link.location = SourceLocation(file: file, line: line)
    if declaration.function != link.holderType?.sites.first.flatMap({ code[$0]?.function }) {
      link.declaringSuperclass = declaration.function.map { "\($0.module).\($0.owner ?? "")" }
    }
    // A class of the user's may have inherited the property.
    if declaration.isDependency { link.author = .dependency }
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
    return function.kind == .thunk || closure.isToolchain && function.module == Toolchain.ownLibrary
      ? nil : closure
  }

  private func extend(_ link: inout FoldedLink, with label: EdgeLabel) {
    if let closure = link.closure, link.carriers == 1, let capture = label.field.capture {
      link.variable = closure.name(of: capture)
      link.isGenericCapture = label.field.slot == .genericCapture

    }
    link.field.extend(by: label.field)
    if !label.field.isEmpty || link.carriers > 0 { link.field.slot = label.field.slot }
    link.isGuessed = link.isGuessed || label.strength != .strong
  }

  /// With no better evidence, an object of the class that a closure was written in is its `self`.
  private func nameSelf(in link: inout FoldedLink) {
    guard link.variable == nil, link.isDirect, link.closure?.mayCaptureSelf == true,
      link.capturesItsOwnClass
    else { return }
    link.variable = "self"
  }
}
