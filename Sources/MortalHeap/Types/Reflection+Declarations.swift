import MortalProcess

/// A stored property, or an enum's case.
struct FieldRecord {
  /// Empty if the program was built without reflection names.
  var name: String
  /// In terms of the declaration's generic parameters; `nil` for a case with no payload.
  var type: TypeRef?
  var isIndirect: Bool
  /// Whether it is a `var`.
  var isVariable: Bool
}

/// The kinds of context descriptor, from the low five bits of their flags.
private enum ContextKind: UInt32 {
  case module, `extension`, anonymous, `protocol`
  case `class` = 16
  case `struct`, `enum`

  var declarationKind: Declaration.Kind? {
    switch self {
    case .class: .class
    case .struct: .struct
    case .enum: .enum
    case .protocol: .protocol
    case .module, .extension, .anonymous: nil
    }
  }

  /// Where the counts of a generic context's parameters and requirements lie.
  var genericHeaderOffset: Int {
    switch self {
    case .class: 52
    case .struct, .enum: 36
    case .extension: 12
    case .module, .anonymous, .protocol: 8
    }
  }
}

extension Reflection {
  /// The declaration that a context descriptor describes.
  func declaration(at descriptor: Address) -> Declaration? {
    if let known = declarationAtAddress[descriptor] { return known }
    declarationAtAddress[descriptor] = .some(nil)
    guard let kind = contextKind(at: descriptor)?.declarationKind,
      let scopes = scopes(of: descriptor)
    else { return nil }
    var declaration = Declaration(kind: kind, descriptor: descriptor, scopes: scopes)
    if declaration.module == Declaration.foreignModule {
      // Each image has its own descriptor for a C type, so the name is its identity.
      declaration = self.declaration(named: scopes.compactMap(\.name), kind: kind)
    }
    declarationAtAddress[descriptor] = declaration
    return declaration
  }

  /// The declaration with a qualified name. It has no descriptor if no image has exactly one.
  func declaration(named path: [String], kind: Declaration.Kind) -> Declaration {
    let name = path.joined(separator: ".")
    if let known = declarationWithName[name] { return known }
    let found = path.first == Declaration.foreignModule ? [] : declarations(named: path)
    // Private classes may share a name, but a reference to any of them looks the same.
    let isSettled = found.count == 1 || !found.isEmpty && found.allSatisfy { $0.kind == .class }
    let result =
      isSettled
      ? found[0]
      : Declaration(
        kind: kind, descriptor: nil, scopes: path.map { .init(name: $0, parameterCount: 0) })
    declarationWithName[name] = result
    return result
  }

  /// The fields or cases of a declaration, or `nil` if it was built without reflection metadata.
  func fields(of declaration: Declaration) -> [FieldRecord]? {
    guard let descriptor = declaration.descriptor,
      let table = memory.relative(at: descriptor.offset(by: 16)),
      memory.integer(UInt16.self, at: table, plus: 10) == 12,
      let count = memory.integer(UInt32.self, at: table, plus: 12), count < 1 << 17,
      memory.bytes(at: table, count: 16 + 12 * count) != nil
    else { return nil }
    return (0..<count).map { index in
      let record = table.offset(by: 16 + 12 * index)
      let flags = memory.load(UInt32.self, at: record) ?? 0
      return FieldRecord(
        name: memory.relativeString(at: record.offset(by: 8)) ?? "",
        type: type(namedAt: record.offset(by: 4)),
        isIndirect: flags & 1 != 0, isVariable: flags & 2 != 0)
    }
  }

  /// The address of a generic declaration's parameter count, which the rest of its signature follows.
  func genericHeader(of descriptor: Address) -> Address? {
    guard let kind = contextKind(at: descriptor), kind != .protocol,
      (memory.load(UInt32.self, at: descriptor) ?? 0) & 0x80 != 0
    else { return nil }
    return descriptor.offset(by: kind.genericHeaderOffset)
  }

  /// The shape of `any A & B`.
  func existential(of protocols: [Declaration], isClassBound: Bool) -> TypeRef.Existential? {
    var shape = TypeRef.Existential(
      protocols: protocols, container: isClassBound ? .object : .opaque, witnessTables: 0)
    var isError = false
    for member in protocols where !Toolchain.markerProtocols.contains(member.qualifiedName) {
      guard let flags = member.descriptor.flatMap({ memory.load(UInt32.self, at: $0) }) else {
        return nil
      }
      shape.witnessTables += 1
      if flags >> 16 & 1 == 0 { shape.container = .object }
      if flags >> 18 & 0x3f == 1 { isError = true }
    }
    if isError, shape.witnessTables == 1, !isClassBound { shape.container = .error }
    return shape
  }

  private func contextKind(at descriptor: Address) -> ContextKind? {
    guard descriptor % 4 == 0 else { return nil }
    return memory.load(UInt32.self, at: descriptor).flatMap { ContextKind(rawValue: $0 & 31) }
  }

  private func scopes(of context: Address) -> [Declaration.Scope]? {
    nested {
      guard let kind = contextKind(at: context) else { return nil }
      let count = genericHeader(of: context).flatMap { memory.integer(UInt16.self, at: $0) } ?? 0
      var scope = Declaration.Scope(name: nil, parameterCount: count)
      if kind == .extension, let extended = type(namedAt: context.offset(by: 8))?.declaration {
        return extended.scopes + [scope]
      }
      if kind != .extension, kind != .anonymous {
        guard let name = memory.relativeString(at: context.offset(by: 8)), !name.isEmpty else {
          return nil
        }
        scope.name = name
      }
      if kind == .module { return [scope] }
      return memory.indirectable(at: context.offset(by: 4)).flatMap(scopes(of:)).map {
        $0 + [scope]
      }
    }
  }
}
