import MortalSystem

/// The layouts of structs and enums, which come from their declarations.
extension LayoutEngine {
  func layout(ofNominal type: TypeRef, _ declaration: Declaration) -> ValueLayout? {
    if declaration.kind == .class { return ValueLayout(words: 1, .reference(.strong)) }
    if let rule = Self.specialLayouts[declaration.qualifiedName] { return rule(self, type) }

    let record = reflection.fixedLayout(of: declaration)
    let computed = declaration.kind == .enum ? layout(ofEnum: type) : layout(ofStruct: type)
    computed?.slice = SliceLayout(of: declaration) {
      type.arguments.first.flatMap(layout(of:))?.stride
    }
    guard let record, record.alignment.nonzeroBitCount == 1,
      record.size <= MetadataLayout.largestValue
    else { return computed }

    // The record has the last word on alignment, which an attribute can raise.
    let isSound =
      computed?.size == record.size
      && computed?.extraInhabitants.count == record.extraInhabitantCount
    let isForeign = declaration.module == Toolchain.foreignModule
    let fallback: ValueLayout.Content = isForeign ? .plain : .unknown
    return ValueLayout(
      size: record.size, alignment: record.alignment,
      extraInhabitants: (isSound ? computed?.extraInhabitants : nil)
        ?? ExtraInhabitants(count: record.extraInhabitantCount, encoding: .unknown),
      content: (isSound ? computed?.content : nil) ?? fallback)
  }

  private func layout(ofStruct type: TypeRef) -> ValueLayout? {
    guard let declaration = type.declaration, declaration.kind == .struct,
      let descriptor = declaration.descriptor, let fields = reflection.fields(of: declaration),
      fields.count
        == reflection.memory.integer(
          UInt32.self, at: descriptor, plus: MetadataLayout.Descriptor.structFieldCount)
    else { return nil }
    var substitution = Substitution(for: type, in: reflection)
    let types = fields.map { substitution.apply(to: $0.type ?? reflection.type.unknown) }
    return parts(types, named: zip(fields, types).map { $0.shownName(in: declaration, as: $1) })
      .flatMap(ValueLayout.init(parts:))
  }

  private func layout(ofEnum type: TypeRef) -> ValueLayout? {
    guard let declaration = type.declaration, let descriptor = declaration.descriptor,
      let counts = reflection.memory.integer(
        UInt32.self, at: descriptor, plus: MetadataLayout.Descriptor.payloadCaseCount),
      let emptyCases = reflection.memory.integer(
        UInt32.self, at: descriptor, plus: MetadataLayout.Descriptor.emptyCaseCount)
    else { return nil }
    let payloadCount = counts & MetadataLayout.Descriptor.payloadCaseMask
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
    guard let payloads = parts(types, named: cases.map { $0.shownName(in: declaration) })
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
      ValueLayout(words: 1, extraInhabitants: 0, .reference(.strong))
    },
    // It holds an address, but no program can turn that back into a reference.
    "Swift.ObjectIdentifier": { _, _ in ValueLayout(words: 1, extraInhabitants: 1, .inert) },
  ]

  /// Raw storage for a value, which lends no extra inhabitants to an enum around it.
  private func storage(like type: TypeRef?) -> ValueLayout? {
    type.flatMap(layout(of:)).map {
      ValueLayout(size: $0.size, alignment: $0.alignment, content: $0.content)
    }
  }
}
