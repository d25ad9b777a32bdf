extension ShapeCatalog {
  /// The shape of a standard collection's storage, whose elements lie beyond its declared fields.
  mutating func shape(ofStorage type: TypeRef, size: Int) -> ObjectShape? {
    let arguments = type.arguments
    let collection: String
    let tail: ObjectShape.Tail?
    switch (type.declaration?.qualifiedName, arguments.count) {
    case ("Swift.__StringStorage", _):
      (collection, tail) = ("String", .string)
    case ("Swift._ContiguousArrayStorage", 1):
      collection = "Array"
      tail = layouts.layout(of: arguments[0]).flatMap { layout in
        elements(arguments[0]).map { .array(start: size.roundedUp(to: layout.alignment), $0) }
      }
    case ("Swift._SetStorage", 1):
      collection = "Set"
      tail = elements(arguments[0]).map { .hashTable(keys: $0, values: nil) }
    case ("Swift._DictionaryStorage", 2):
      collection = "Dictionary"
      tail = elements(arguments[0], isKey: true).flatMap { keys in
        elements(arguments[1]).map { .hashTable(keys: keys, values: $0) }
      }
    default:
      return nil
    }

    func name(_ arguments: [String]) -> String {
      collection + (arguments.isEmpty ? "" : "<\(arguments.joined(separator: ", "))>")
    }
    // The runtime stores an array of any class as one of `AnyObject`, which nobody wrote.
    let shortArguments = arguments.map(\.shortName)
    let nodeType = NodeType(
      kind: .carrier, name: "Swift." + name(arguments.map(\.name)),
      shortName: name(shortArguments == ["AnyObject"] ? [] : shortArguments),
      involvesUser: type.involvesUser)
    let guess = plans.label(.guessed, at: Place().element)
    return ObjectShape(
      type: index(of: nodeType), size: size, plan: 0..<0,
      tail: tail ?? .words(start: size, label: guess), isPartlyGuessed: tail == nil)
  }

  private mutating func elements(_ type: TypeRef, isKey: Bool = false) -> ObjectShape.Elements? {
    guard let layout = layouts.layout(of: type) else { return nil }
    let place = (isKey ? Place().entering(.fixed("keys")) : Place()).element
    let plan = plans.plan(for: [(layout, 0, place)])
    // Bytes can carry an address too, so elements that are too small to hold one are still scanned.
    let isPlain = !layout.hasReferences && (!plan.isEmpty || layout.size == 1)
    return ObjectShape.Elements(
      stride: layout.stride, plan: plan, plainLabel: isPlain ? plans.label(.unsafe, at: place) : nil
    )
  }
}
