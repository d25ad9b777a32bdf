import MortalHeapGraph
import MortalRuntime

/// The shapes of the standard collections' storage, whose elements lie beyond its declared fields.
extension ShapeCatalog {
  mutating func shape(of storage: CollectionStorage, type: TypeRef, headerSize: Int) -> ObjectShape
  {
    func name(with arguments: [String]) -> String {
      storage.collectionName + (arguments.isEmpty ? "" : "<\(arguments.joined(separator: ", "))>")
    }
    // The runtime stores an array of any class as one of `AnyObject`, which nobody wrote.
    let shortArguments = type.arguments.map(\.shortName)
    let nodeType = NodeType(
      .carrier, name: "Swift." + name(with: type.arguments.map(\.name)),
      shortName: name(with: shortArguments == ["AnyObject"] ? [] : shortArguments),
      involvesUser: type.involvesUser)

    let tail = tail(of: storage, after: headerSize)
    let guess = plans.label(.guessed, at: FieldPath().element)
    return ObjectShape(
      type: types.index(of: nodeType), size: headerSize, plan: 0..<0,
      tail: tail ?? .words(start: headerSize, label: guess), isSelfContained: !nodeType.isHashTable,
      isPartlyGuessed: tail == nil)
  }

  /// `nil` if the layout of the elements is unknown.
  private mutating func tail(of storage: CollectionStorage, after headerSize: Int) -> ObjectShape
    .Tail?
  {
    switch storage {
    case .string:
      return .string
    case .array(let element):
      guard let layout = layouts.layout(of: element) else { return nil }
      return .array(start: headerSize.roundedUp(to: layout.alignment), elements(layout))
    case .set(let element):
      guard let layout = layouts.layout(of: element) else { return nil }
      return .hashTable(keys: elements(layout), values: nil)
    case .dictionary(let key, let value):
      guard let keys = layouts.layout(of: key), let values = layouts.layout(of: value) else {
        return nil
      }
      return .hashTable(
        keys: elements(keys, in: FieldPath().entering(.fixed("keys"))), values: elements(values))
    }
  }

  private mutating func elements(_ layout: ValueLayout, in collection: FieldPath = FieldPath())
    -> ObjectShape.Elements
  {
    let field = collection.element
    let plan = plans.plan(for: [Part(layout: layout, field: field)])
    // Bytes can carry an address too, so elements that are too small to hold one are still scanned.
    let isPlain = !layout.hasReferences && (!plan.isEmpty || layout.size == 1)
    return ObjectShape.Elements(
      stride: layout.stride, plan: plan, plainLabel: isPlain ? plans.label(.unsafe, at: field) : nil
    )
  }
}
