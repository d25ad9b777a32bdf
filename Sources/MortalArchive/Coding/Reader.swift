/// Gives an initialiser its properties' values. Only code that the macro writes may use it.
public struct _Reader {
  private struct NoBlank: Error {}

  /// `nil` while a blank value is being made.
  private let loader: Loader?
  private let node: Int
  private let layout: Layout
  private var firstField = 0

  init(loader: Loader, node: Int, layout: Layout) {
    self.loader = loader
    self.node = node
    self.layout = layout
  }

  init(blankFor layout: Layout) {
    loader = nil
    node = 0
    self.layout = layout
  }

  /// The load, and the value that is being made.
  func source() throws -> (loader: Loader, archived: ArchivedValue) {
    guard let loader else { throw NoBlank() }
    return (loader, loader.nodes[node].archived)
  }

  /// The reader of the properties that one class declares itself.
  public func of(_ type: Any.Type) -> _Reader {
    var reader = self
    reader.firstField = layout.levels.first { $0.type == type }?.firstField ?? 0
    return reader
  }

  /// Whether to replace an associated value's default.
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
