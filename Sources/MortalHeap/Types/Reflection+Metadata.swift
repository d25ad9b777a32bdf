import MortalProcess

/// The first word of a runtime metadata record.
enum MetadataKind: UInt {
  case `class` = 0
  case `struct` = 0x200
  case `enum`, optional
  case tuple = 0x301
  case function, existential, metatype
  case existentialMetatype = 0x306
  case extendedExistential
  /// A closure's context, or a box whose type the compiler knew.
  case context = 0x400
  case genericBox = 0x500
  case errorBox, task
}

/// What the runtime itself says about the values of a type.
struct ValueWitnesses {
  var size: Int
  var alignment: Int
  var spareValueCount: Int
  /// Whether a value holds no counted reference.
  var isPlainData: Bool
  /// Whether an existential keeps a value in its own three words, and not in a box.
  var isInline: Bool
}

extension Reflection {
  func kind(ofMetadata metadata: Address) -> MetadataKind? {
    metadata % 8 == 0 ? memory.word(at: metadata).flatMap(MetadataKind.init) : nil
  }

  func witnesses(ofMetadata metadata: Address) -> ValueWitnesses? {
    guard let table = memory.word(at: metadata &- 8),
      let size = memory.integer(UInt.self, at: table, plus: 64), size <= ValueLayout.sizeLimit,
      let flags = memory.integer(UInt32.self, at: table, plus: 80),
      let spare = memory.integer(UInt32.self, at: table, plus: 84),
      (flags & 0xff + 1).nonzeroBitCount == 1
    else { return nil }
    return ValueWitnesses(
      size: size, alignment: flags & 0xff + 1, spareValueCount: spare,
      isPlainData: flags & 0x10000 == 0, isInline: flags & 0x20000 == 0)
  }

  /// The type that a runtime metadata record stands for.
  func type(ofMetadata metadata: Address) -> TypeRef {
    if let known = typeAtMetadata[metadata] { return known }
    typeAtMetadata[metadata] = type.unknown
    let result = nested { form(ofMetadata: metadata).map { type($0) } } ?? type.unknown
    typeAtMetadata[metadata] = result
    if result != type.unknown { metadataOfType[result] = metadata }
    return result
  }

  /// The type of a constrained existential such as `any Sequence<Int>`, from its shape record.
  func existential(ofShape shape: Address) -> TypeRef? { type(namedAt: shape.offset(by: 4)) }

  private func form(ofMetadata metadata: Address) -> TypeRef.Form? {
    func word(_ offset: Int) -> UInt { memory.word(at: metadata.offset(by: offset)) ?? 0 }
    func types(_ count: UInt, from offset: Int, stride: Int) -> [TypeRef]? {
      count > 1024 ? nil : (0..<Int(count)).map { type(ofMetadata: word(offset + stride * $0)) }
    }
    switch kind(ofMetadata: metadata) {
    case .class:
      guard let record = ClassMetadata(at: metadata, in: self) else { return nil }
      return nominal(record.declaration, argumentsAt: record.genericArguments)
    case .struct, .enum, .optional:
      guard let declaration = declaration(at: word(8)) else { return nil }
      return nominal(declaration, argumentsAt: metadata.offset(by: 16))
    case .tuple:
      guard let elements = types(word(8), from: 24, stride: 16) else { return nil }
      let labels = (memory.string(at: word(16)) ?? "").split(
        separator: " ", omittingEmptySubsequences: false)
      return .tuple(
        elements,
        labels: elements.indices.map {
          $0 < labels.count && !labels[$0].isEmpty ? String(labels[$0]) : nil
        })
    case .function:
      let kind: TypeRef.FunctionKind = [0: .closure, 1: .block][word(8) >> 16 & 0xff] ?? .pointer
      return .function(
        kind, parameters: types(word(8) & 0xffff, from: 24, stride: 8) ?? [],
        result: type(ofMetadata: word(16)))
    case .existential:
      let (flags, count) = (word(8) & 0xffff_ffff, Int(word(8) >> 32))
      let first = flags & 1 << 30 == 0 ? 16 : 24
      let protocols = (0..<min(count, 64)).compactMap { declaration(at: word(first + 8 * $0)) }
      guard protocols.count == count else { return nil }
      return existential(of: protocols, isClassBound: flags >> 31 == 0).map { .existential($0) }
    case .extendedExistential:
      return existential(ofShape: word(8))?.form
    case .metatype:
      return .metatype(type(ofMetadata: word(8)), isThin: false)
    case .existentialMetatype:
      return .existentialMetatype(type(ofMetadata: word(8)))
    case .context, .genericBox, .errorBox, .task, nil:
      return nil
    }
  }

  /// Reads the generic arguments in a metadata record: the lengths of its packs, then one word for
  /// each parameter that is not fixed by a constraint.
  private func nominal(_ declaration: Declaration, argumentsAt start: Address) -> TypeRef.Form? {
    guard let header = declaration.descriptor.flatMap(genericHeader(of:)) else {
      return .nominal(declaration, arguments: [])
    }
    guard
      let parameters = memory.bytes(at: header.offset(by: 8), count: declaration.parameterCount),
      parameters.count <= 1024, let requirements = memory.integer(UInt16.self, at: header, plus: 2),
      let flags = memory.integer(UInt16.self, at: header, plus: 6)
    else { return nil }
    let packs = header.offset(by: 8 + parameters.count).roundedUp(to: 4).offset(
      by: 12 * requirements)
    var slot = flags & 1 == 0 ? 0 : memory.integer(UInt16.self, at: packs, plus: 2) ?? 0
    var packsSeen = 0

    func argument(_ slot: Int) -> UInt { memory.word(at: start.offset(by: 8 * slot)) ?? 0 }
    let arguments = parameters.map { parameter in
      guard parameter & 0x80 != 0 else { return type.unknown }
      defer { slot += 1 }
      switch parameter & 0x3f {
      case 0:
        return type(ofMetadata: argument(slot))
      case 1:
        defer { packsSeen += 1 }
        let shape = memory.integer(UInt16.self, at: packs, plus: 8 + 8 * packsSeen) ?? 0
        guard argument(shape) <= 1024 else { return type.unknown }
        let elements = (0..<Int(argument(shape))).map {
          type(ofMetadata: memory.word(at: (argument(slot) & ~1).offset(by: 8 * $0)) ?? 0)
        }
        return type(.pack(elements))
      default:
        return type(.integer(Int(bitPattern: argument(slot))))
      }
    }
    return .nominal(declaration, arguments: arguments)
  }
}
