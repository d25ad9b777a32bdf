/// Collects what a reader finds, in any order, and makes a well-formed ``Nib`` of it.
struct NibBuilder {
  /// The most bytes in a name. Names are repeated in reports, which this keeps in proportion.
  static let longestName = 2000

  /// What has been found so far. Parents may still follow their children, or form loops.
  var nib: Nib

  private var firstResponder: Int?

  init(format: Nib.Format, platform: Nib.Platform) { nib = Nib(format: format, platform: platform) }

  subscript(index: Int) -> Nib.Object {
    get { nib.objects[index] }
    _modify { yield &nib.objects[index] }
  }

  @discardableResult
  mutating func add(_ object: consuming Nib.Object) -> Int {
    let index = nib.objects.count
    object.index = index
    if object.role == .firstResponder { firstResponder = firstResponder ?? index }
    nib.objects.append(object)
    return index
  }

  /// Adds a connection, or a warning if one of its ends is missing.
  mutating func connect(
    _ kind: Nib.Connection.Kind, _ label: String, from source: Int?, to destinations: [Int]?,
    detail: String? = nil, line: Int? = nil, missing: @autoclosure () -> String = "an object"
  ) {
    guard let source, let destinations else {
      let name = label.isEmpty ? "" : " '\(label)'"
      let end = source == nil ? "starts at" : "leads to"
      warn(.missingObject, "the \(kind)\(name) \(end) \(missing()) that does not exist", line: line)
      return
    }
    guard !destinations.isEmpty else { return }
    nib.connections.append(
      Nib.Connection(
        kind: kind, label: label, source: source, destinations: destinations, detail: detail,
        line: line))
  }

  mutating func warn(_ code: NibError.Code, _ message: String, line: Int? = nil) {
    nib.warnings.append(NibError(code, message, line: line))
  }

  /// The placeholder that an action with no target goes to. Compiled files leave it out.
  mutating func requireFirstResponder() -> Int {
    firstResponder
      ?? add(Nib.Object(id: "first-responder", role: .firstResponder, stockClass: "NSObject"))
  }

  consuming func finish() throws(NibError) -> Nib {
    try checkNames()
    let order = try outlineOrder()
    if !order.elementsEqual(nib.objects.indices) { renumber(order) }
    for index in nib.objects.indices {
      if let parent = self[index].parent { nib.objects[index].scene = nib.objects[parent].scene }
      nib.objects[index].normalizeNames()
    }
    return nib
  }

  private func checkNames() throws(NibError) {
    func check(_ name: String?, line: Int?) throws(NibError) {
      guard let name, name.utf8.count > Self.longestName else { return }
      throw NibError(
        .tooLarge,
        "the name '\(String(name.unicodeScalars.prefix(40)))…' is over \(Self.longestName) bytes long",
        line: line)
    }
    for object in nib.objects {
      try check(object.id, line: object.line)
      try check(object.stockClass, line: object.line)
      try check(object.customClass, line: object.line)
      try check(object.module, line: object.line)
      try check(object.identifier, line: object.line)
    }
    for connection in nib.connections { try check(connection.label, line: connection.line) }
  }

  /// The objects in preorder: each before its contents, and otherwise as they were added.
  private func outlineOrder() throws(NibError) -> [Int] {
    let count = nib.objects.count
    // Position `count` is the parent of those that have none.
    var firstChild = [Int?](repeating: nil, count: count + 1)
    var nextSibling = firstChild
    for index in (0..<count).reversed() {
      let parent = nib.objects[index].parent ?? count
      nextSibling[index] = firstChild[parent]
      firstChild[parent] = index
    }
    var order: [Int] = []
    var pending = firstChild[count].map { [$0] } ?? []
    while let index = pending.popLast() {
      order.append(index)
      if let sibling = nextSibling[index] { pending.append(sibling) }
      if let child = firstChild[index] { pending.append(child) }
    }
    // An object that no top-level object leads to is in a cycle of parents, or below one.
    guard order.count < count, let lost = Set(0..<count).subtracting(order).min() else {
      return order
    }
    throw NibError(
      .damaged, "the parents of object \(self[lost].id) contain each other", line: self[lost].line)
  }

  private mutating func renumber(_ order: [Int]) {
    var positions = order
    for (new, old) in order.enumerated() { positions[old] = new }
    nib.objects = order.map { old in
      var object = nib.objects[old]
      object.index = positions[old]
      object.parent = object.parent.map { positions[$0] }
      return object
    }
    nib.connections = nib.connections.map { $0.renumbered { positions[$0] } }
    for number in nib.scenes.indices {
      nib.scenes[number].controller = nib.scenes[number].controller.map { positions[$0] }
    }
  }
}
