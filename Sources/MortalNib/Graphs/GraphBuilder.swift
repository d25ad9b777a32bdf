/// Builds a nib from encoded objects, and remembers which object each one became.
struct GraphBuilder {
  var builder: NibBuilder

  private var positions: [Int: Int] = [:]

  init(format: Nib.Format, platform: Nib.Platform) {
    builder = NibBuilder(format: format, platform: platform)
  }

  func position(of coded: Coded) -> Int? { coded.number.flatMap { positions[$0] } }

  /// The object that `coded` stands for, which is added on first use. `nil` if it is no object.
  @discardableResult
  mutating func add(_ coded: Coded, id: String? = nil) -> Int? {
    guard let number = coded.number, !coded.className.isEmpty else { return nil }
    if let known = positions[number] { return known }
    let index = builder.add(Nib.Object(coded, id: id ?? String(number)))
    positions[number] = index
    return index
  }

  /// Puts the objects that no list of the file places into the first top-level object.
  ///
  /// The framework keeps them in ways that the file does not show, so they must not pass for
  /// top-level objects that nothing keeps.
  mutating func adoptStrays(topLevel: Set<Int>) {
    guard let home = topLevel.sorted().first(where: { builder[$0].isTopLevel }) else { return }
    for object in builder.nib.objects where object.isTopLevel && !topLevel.contains(object.index) {
      builder[object.index].parent = home
    }
  }

  mutating func addAttribute(
    _ keyPath: Coded, _ value: Coded, to object: Coded, type: String? = nil
  ) {
    // The compiler uses the same means to join objects of the nib, which is no attribute.
    guard let index = position(of: object), position(of: value) == nil, let keyPath = keyPath.string
    else { return }
    builder[index].attributes.append(Nib.Attribute(keyPath: keyPath, value, type: type))
  }

  /// Marks the cell views of AppKit's table columns. A column's other children are `NSCell`s.
  mutating func markColumnPrototypes() {
    for object in builder.nib.objects where !object.stockClass.hasSuffix("Cell") {
      guard let column = object.parent, builder[column].stockClass == "NSTableColumn" else {
        continue
      }
      builder[object.index].isPrototype = true
      builder[object.index].identifier = object.identifier ?? builder[column].identifier
    }
  }
}
