extension LayoutEngine {
  func layout(ofNominal type: TypeRef, _ declaration: Declaration) -> ValueLayout? {
    if declaration.kind == .class { return ValueLayout(words: 1, .reference(.strong)) }
    if let rule = Self.specialLayouts[declaration.qualifiedName] { return rule(self, type) }

    let record = reflection.fixedLayout(of: declaration)
    let computed = declaration.kind == .enum ? layout(ofEnum: type) : layout(ofStruct: type)
    guard let record, record.alignment.nonzeroBitCount == 1, record.size <= ValueLayout.sizeLimit
    else { return computed }

    // The record has the last word on alignment, which an attribute can raise.
    let isSound =
      computed?.size == record.size && computed?.spareValues.count == record.spareValueCount
    let isForeign = declaration.module == Declaration.foreignModule
    let fallback: ValueLayout.Content = isForeign ? .plain : .unknown
    return ValueLayout(
      size: record.size, alignment: record.alignment,
      spareValues: (isSound ? computed?.spareValues : nil)
        ?? SpareValues(count: record.spareValueCount, encoding: .unknown),
      content: (isSound ? computed?.content : nil) ?? fallback)
  }

  /// How a field of a declaration shows in a chain.
  static func name(of field: FieldRecord, in owner: Declaration) -> ValueLayout.Field.Name {
    if owner.qualifiedName == "Swift.Optional" || field.name.isEmpty { return .transparent }
    if owner.module == Toolchain.ownLibrary, !Toolchain.ownLibrarysNames.contains(field.name) {
      return .private
    }
    if owner.isToolchain, owner.simpleName.hasPrefix("__") { return .private }
    if owner.isToolchain, field.name.hasPrefix("_") {
      let isShown = owner.kind == .class && !owner.isMachinery
      return isShown ? .fixed(String(field.name.drop { $0 == "_" })) : .private
    }
    if owner.isToolchain || owner.kind == .enum { return .fixed(field.name) }
    let lazyPrefix = "$__lazy_storage_$_"
    return .written(
      field.name.hasPrefix(lazyPrefix) ? String(field.name.dropFirst(lazyPrefix.count)) : field.name
    )
  }

  private func layout(ofStruct type: TypeRef) -> ValueLayout? {
    guard let declaration = type.declaration, declaration.kind == .struct,
      let descriptor = declaration.descriptor, let fields = reflection.fields(of: declaration),
      fields.count == reflection.memory.integer(UInt32.self, at: descriptor, plus: 20)
    else { return nil }
    var substitution = Substitution(for: type, in: reflection)
    let types = fields.map { substitution.apply(to: $0.type ?? reflection.type.unknown) }
    return parts(types, named: fields.map { Self.name(of: $0, in: declaration) })
      .flatMap(ValueLayout.init(parts:))
  }

  private func layout(ofEnum type: TypeRef) -> ValueLayout? {
    guard let declaration = type.declaration, let descriptor = declaration.descriptor,
      let counts = reflection.memory.integer(UInt32.self, at: descriptor, plus: 20),
      let emptyCases = reflection.memory.integer(UInt32.self, at: descriptor, plus: 24)
    else { return nil }
    let payloadCount = counts & 0xff_ffff
    guard let all = payloadCount == 0 ? [] : reflection.fields(of: declaration),
      all.count >= payloadCount
    else { return nil }

    let cases = all.prefix(payloadCount)
    var substitution = Substitution(for: type, in: reflection)
    let types = cases.map { record in
      record.isIndirect
        ? reflection.type(.builtin(.object))
        : substitution.apply(to: record.type ?? reflection.type.unknown)
    }
    guard let payloads = parts(types, named: cases.map { Self.name(of: $0, in: declaration) })
    else {
      return nil
    }
    let spareBits = payloadCount > 1 ? reflection.spareBits(of: declaration) : nil
    // Without its mask, an enum that the compiler packed cannot be unpacked.
    if payloadCount > 1, spareBits == nil, reflection.fixedLayout(of: declaration) != nil {
      return nil
    }
    return .enumeration(
      payloads: payloads.map { .init(name: $0.name, offset: 0, layout: $0.layout) },
      emptyCases: emptyCases, spareBits: spareBits)
  }
}

extension LayoutEngine {
  private typealias Rule = @Sendable (LayoutEngine, TypeRef) -> ValueLayout?

  /// The toolchain's types whose reflection data does not tell what they hold.
  private static let specialLayouts: [String: Rule] = [
    "Synchronization.Mutex": { engine, type in
      let lock = ValueLayout(size: 4, alignment: 4, content: .inert)
      return engine.storage(like: type.arguments.first).flatMap {
        ValueLayout(parts: [(.private, lock), (.contents, $0)])
      }
    },
    "Synchronization._Cell": { engine, type in engine.storage(like: type.arguments.first) },
    "Synchronization.Atomic": { engine, type in
      // The value is stored in an integer of its own size, or the next one up.
      engine.storage(like: type.arguments.first).flatMap { value in
        [1, 2, 4, 8, 16].first { $0 >= value.size }
          .map { ValueLayout(size: $0, alignment: $0, content: .plain) }
      }
    },
    "Synchronization.AtomicLazyReference": { _, _ in
      ValueLayout(words: 1, spare: 0, .reference(.strong))
    },
    // It holds an address, but no program can turn that back into a reference.
    "Swift.ObjectIdentifier": { _, _ in ValueLayout(words: 1, spare: 1, .inert) },
  ]

  /// Raw storage for a value, which lends no spare patterns to an enum around it.
  private func storage(like type: TypeRef?) -> ValueLayout? {
    type.flatMap(layout(of:)).map {
      ValueLayout(size: $0.size, alignment: $0.alignment, content: $0.content)
    }
  }
}
