/// Gives an initialiser its properties' values. Only code that the macro writes may use it.
public struct _Reader {
  private struct NoBlank: Error {}

  /// `nil` while a blank value is being made.
  private let loader: Loader?
  private let node: Int
  private let layout: Layout
  private var firstField = 0

  init(loader: Loader, node: Int, layout: Layout) {
    (self.loader, self.node, self.layout) = (loader, node, layout)
  }

  init(blankFor layout: Layout) { (loader, node, self.layout) = (nil, 0, layout) }

  var context: (() -> LoadContext)? { loader.map { loader in { loader.context(of: node) } } }

  /// The reader of the properties that one class declares itself.
  public func of(_ type: Any.Type) -> _Reader {
    var reader = self
    reader.firstField = layout.levels.first { $0.type == type }?.firstField ?? 0
    return reader
  }

  /// Whether to replace a property's default.
  public func has(_ position: Int) -> Bool { archived(firstField + position) != nil }

  public func value<Value>(_ position: Int) throws -> Value {
    let field = layout.fields[firstField + position]
    guard field.codec.type == Value.self, let loader, let archived = archived(firstField + position)
    else { return try blank(for: field) }
    return try loader.decode(archived, for: field)
  }

  /// Kept apart, since a function looks up the generic types of all its branches on each call.
  @inline(never) private func blank<Value>(for field: Field) throws -> Value {
    guard let codec = field.codec as? Codec<Value> else {
      throw ArchiveError(
        .unsupported, "\(layout.type).\(field.key) is set with another type than it has")
    }
    guard let blank = codec.blank else { throw NoBlank() }
    return blank
  }

  private func archived(_ position: Int) -> ArchivedValue? {
    layout.fields[position].timing == .initializer ? loader?.archived(position, of: node) : nil
  }
}
