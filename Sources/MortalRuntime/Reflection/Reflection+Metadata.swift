import MortalImage

/// The first word of a runtime metadata record, from `MetadataKind.def`.
package enum MetadataKind: UInt {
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
package struct ValueWitnesses {
  var size: Int
  var alignment: Int
  var extraInhabitantCount: Int
  /// Whether a value holds no counted reference.
  var isPlainData: Bool
  /// Whether an existential keeps a value in its own three words, and not in a box.
  package var isInline: Bool
}

extension Reflection {
  package func kind(ofMetadata metadata: Address) -> MetadataKind? {
    metadata % 8 == 0 ? memory.word(at: metadata).flatMap(MetadataKind.init) : nil
  }

  /// Whether an address begins with a kind, below which is the address of a value witness table.
  func isMetadata(_ address: Address) -> Bool {
    guard address % 8 == 0, let kind = memory.word(at: address), kind <= MetadataLayout.lastKind
    else { return false }
    return witnessTable(ofMetadata: address).flatMap(memory.word(at:)) != nil
  }

  package func witnesses(ofMetadata metadata: Address) -> ValueWitnesses? {
    typealias Layout = MetadataLayout.Witnesses
    guard let table = witnessTable(ofMetadata: metadata),
      let size = memory.integer(UInt.self, at: table, plus: Layout.valueSize),
      let flags = memory.integer(UInt32.self, at: table, plus: Layout.flags),
      let extra = memory.integer(UInt32.self, at: table, plus: Layout.extraInhabitantCount)
    else { return nil }
    let alignment = (flags & Layout.alignmentMask) + 1
    guard size <= MetadataLayout.largestValue, alignment.nonzeroBitCount == 1 else { return nil }
    return ValueWitnesses(
      size: size, alignment: alignment, extraInhabitantCount: extra,
      isPlainData: flags & Layout.isNotPlainData == 0, isInline: flags & Layout.isNotInline == 0)
  }

  /// The type that a runtime metadata record stands for.
  package func type(ofMetadata metadata: Address) -> TypeRef {
    if let known = typeAtMetadata[metadata] { return known }
    typeAtMetadata[metadata] = type.unknown
    let result = nested { form(ofMetadata: metadata).map { type($0) } } ?? type.unknown
    typeAtMetadata[metadata] = result
    if result != type.unknown { metadataOfType[result] = metadata }
    return result
  }

  /// For the metadata of a generic box, the metadata of its contents and where those begin.
  package func contents(ofGenericBox metadata: Address) -> (type: Address, offset: Int)? {
    typealias Box = MetadataLayout.Box
    guard let offset = memory.integer(UInt32.self, at: metadata, plus: Box.offsetOfContents),
      (ObjectHeader.size...MetadataLayout.largestContext).contains(offset),
      let type = memory.word(at: metadata.offset(by: Box.description))
    else { return nil }
    return (type, offset)
  }

  /// The type of a constrained existential such as `any Sequence<Int>`, from its shape record.
  func existential(ofShape shape: Address) -> TypeRef? {
    type(namedAt: shape.offset(by: MetadataLayout.Existential.typeOfShape))
  }

  private func witnessTable(ofMetadata metadata: Address) -> Address? {
    memory.word(at: metadata.offset(by: -8))
  }

  /// A word of a record, or zero, which is the address of nothing.
  private func word(_ offset: Int, of record: Address) -> UInt {
    memory.word(at: record.offset(by: offset)) ?? 0
  }

  /// The types whose metadata a list points at.
  private func types(at start: Address, count: UInt, stride: Int = 8) -> [TypeRef]? {
    guard count <= MetadataLayout.longestList else { return nil }
    return (0..<Int(count)).map { type(ofMetadata: word(stride * $0, of: start)) }
  }

  private func form(ofMetadata metadata: Address) -> TypeRef.Form? {
    let inner = word(MetadataLayout.innerType, of: metadata)
    switch kind(ofMetadata: metadata) {
    case .class:
      guard let record = ClassMetadata(at: metadata, in: self) else { return nil }
      return nominal(record.declaration, argumentsAt: record.genericArguments)
    case .struct, .enum, .optional:
      typealias Value = MetadataLayout.Value
      guard let declaration = declaration(at: word(Value.descriptor, of: metadata)) else {
        return nil
      }
      return nominal(declaration, argumentsAt: metadata.offset(by: Value.genericArguments))
    case .tuple: return tuple(ofMetadata: metadata)
    case .function: return function(ofMetadata: metadata)
    case .existential: return existential(ofMetadata: metadata).map { .existential($0) }
    case .extendedExistential: return existential(ofShape: inner)?.form
    case .metatype: return .metatype(type(ofMetadata: inner), isThin: false)
    case .existentialMetatype: return .existentialMetatype(type(ofMetadata: inner))
    case .context, .genericBox, .errorBox, .task, nil: return nil
    }
  }

  private func tuple(ofMetadata metadata: Address) -> TypeRef.Form? {
    typealias Tuple = MetadataLayout.Tuple
    let start = metadata.offset(by: Tuple.elements)
    let count = word(Tuple.count, of: metadata)
    guard let elements = types(at: start, count: count, stride: Tuple.elementSize) else {
      return nil
    }
    // One text has all labels, with a space after each. An element with no label has just the
    // space.
    let text = memory.string(at: word(Tuple.labels, of: metadata)) ?? ""
    let words = text.split(separator: " ", omittingEmptySubsequences: false)
    let labels = elements.indices.map {
      $0 < words.count && !words[$0].isEmpty ? String(words[$0]) : nil
    }
    return .tuple(elements, labels: labels)
  }

  private func function(ofMetadata metadata: Address) -> TypeRef.Form {
    typealias Function = MetadataLayout.Function
    let flags = word(Function.flags, of: metadata)
    let kind: TypeRef.FunctionKind =
      switch flags & Function.conventionMask {
      case Function.swiftConvention: .closure
      case Function.blockConvention: .block
      default: .pointer
      }
    let parameters = types(
      at: metadata.offset(by: Function.parameters), count: flags & Function.parameterCountMask)
    let result = type(ofMetadata: word(Function.result, of: metadata))
    return .function(kind, parameters: parameters ?? [], result: result)
  }

  private func existential(ofMetadata metadata: Address) -> TypeRef.Existential? {
    typealias Layout = MetadataLayout.Existential
    guard let flags = memory.load(UInt32.self, at: metadata.offset(by: Layout.flags)),
      let count = memory.integer(UInt32.self, at: metadata, plus: Layout.protocolCount),
      count <= MetadataLayout.longestList
    else { return nil }
    let first = Layout.protocols + (flags & Layout.hasSuperclass == 0 ? 0 : 8)
    let protocols = (0..<count).compactMap { declaration(at: word(first + 8 * $0, of: metadata)) }
    guard protocols.count == count else { return nil }
    return existential(of: protocols, isClassBound: flags & Layout.allowsValues == 0)
  }

  /// `GenericParamKind`.
  private enum ParameterKind: UInt8 { case type, pack, value }

  /// Reads the generic arguments in a metadata record: the lengths of its packs, then one word for
  /// each parameter that is not fixed by a constraint.
  private func nominal(_ declaration: Declaration, argumentsAt start: Address) -> TypeRef.Form? {
    typealias Header = MetadataLayout.GenericHeader
    guard let header = declaration.descriptor.flatMap(genericHeader(of:)) else {
      return .nominal(declaration, arguments: [])
    }
    let count = declaration.parameterCount
    guard count <= MetadataLayout.longestList,
      let parameters = memory.bytes(at: header.offset(by: Header.size), count: count),
      let requirementCount = memory.integer(UInt16.self, at: header, plus: Header.requirementCount),
      let flags = memory.integer(UInt16.self, at: header, plus: Header.flags)
    else { return nil }
    let requirements = header.offset(by: Header.size + count).roundedUp(to: 4)
    let packs = requirements.offset(by: Header.requirementSize * requirementCount)
    let shapeCount = memory.integer(UInt16.self, at: packs, plus: Header.shapeCount) ?? 0

    var slot = flags & Header.hasPacks == 0 ? 0 : shapeCount
    var nextShape = packs.offset(by: Header.shapeOfFirstPack)
    let arguments = parameters.map { parameter in
      guard parameter & Header.hasArgument != 0 else { return type.unknown }
      let argument = word(8 * slot, of: start)
      slot += 1
      switch ParameterKind(rawValue: parameter & Header.parameterKindMask) {
      case .type:
        return type(ofMetadata: argument)
      case .pack:
        let shape = memory.integer(UInt16.self, at: nextShape) ?? 0
        nextShape = nextShape.offset(by: Header.packSize)
        // The lowest bit of a pack's address says whether the pack is on the heap.
        let elements = types(at: argument & ~1, count: word(8 * shape, of: start))
        return type(elements.map { .pack($0) } ?? .unknown)
      case .value, nil:
        return type(.integer(Int(bitPattern: argument)))
      }
    }
    return .nominal(declaration, arguments: arguments)
  }
}
