import MortalImage

/// A stored property, or an enum's case.
package struct FieldRecord {
  /// Empty if the program was built without reflection names.
  package var name: String
  /// In terms of the declaration's generic parameters; `nil` for a case with no payload.
  package var type: TypeRef?
  var isIndirect: Bool
  /// Whether it is a `var`.
  package var isVariable: Bool
}

/// `ContextDescriptorKind`.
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

  var genericHeaderOffset: Int {
    switch self {
    case .class: Descriptor.genericsOfClass
    case .struct, .enum: Descriptor.genericsOfValue
    case .extension: Descriptor.genericsOfExtension
    case .module, .anonymous, .protocol: Descriptor.genericsOfOther
    }
  }
}

private typealias Descriptor = MetadataLayout.Descriptor

extension Reflection {
  /// The declaration that a context descriptor describes.
  func declaration(at descriptor: Address) -> Declaration? {
    if let known = declarationAtAddress[descriptor] { return known }
    declarationAtAddress[descriptor] = .some(nil)
    guard let kind = contextKind(at: descriptor)?.declarationKind,
      let scopes = scopes(of: descriptor)
    else { return nil }
    let isToolchain = isToolchain(scopes.first?.name ?? "", at: descriptor)
    var declaration = Declaration(
      kind: kind, descriptor: descriptor, scopes: scopes, isToolchain: isToolchain)
    if declaration.module == Toolchain.foreignModule {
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
    let found = path.first == Toolchain.foreignModule ? [] : declarations(named: path)
    // Private classes may share a name, but a reference to any of them looks the same.
    let isSettled = found.count == 1 || !found.isEmpty && found.allSatisfy { $0.kind == .class }
    let scopes = path.map { Declaration.Scope(name: $0, parameterCount: 0) }
    let isToolchain = Toolchain.modules.contains(path.first ?? "")
    let result =
      isSettled
      ? found[0]
      : Declaration(kind: kind, descriptor: nil, scopes: scopes, isToolchain: isToolchain)
    declarationWithName[name] = result
    return result
  }

  /// Whether the module that has something at an address is the toolchain's.
  ///
  /// The name is not enough, since a user may call a module `Runtime` too.
  package func isToolchain(_ module: String, at address: Address) -> Bool {
    guard Toolchain.modules.contains(module) else { return false }
    guard let landmark = Toolchain.landmarks[module],
      let image = images.first(where: { $0.range.contains(address) }), !image.isToolchain
    else { return true }
    // No program has two modules of one name, so a library of the toolchain's settles it.
    if images.contains(where: {
      $0.isToolchain && [module, "swift" + module].contains(LibraryName.stem(of: $0.name))
    }) {
      return true
    }
    let namesakes = descriptorsByName(in: image)[landmark] ?? []
    return namesakes.contains { scopes(of: $0)?.first?.name == module }
  }

  /// The fields or cases of a declaration, or `nil` if it was built without reflection metadata.
  package func fields(of declaration: Declaration) -> [FieldRecord]? {
    typealias Fields = MetadataLayout.Fields
    guard let descriptor = declaration.descriptor,
      let table = memory.relative(at: descriptor.offset(by: Descriptor.fields)),
      memory.integer(UInt16.self, at: table, plus: Fields.recordSizeField) == Fields.recordSize,
      let count = memory.integer(UInt32.self, at: table, plus: Fields.count),
      count < MetadataLayout.mostFields,
      memory.bytes(at: table, count: Fields.size + Fields.recordSize * count) != nil
    else { return nil }
    return (0..<count).map { index in
      let record = table.offset(by: Fields.size + Fields.recordSize * index)
      let flags = memory.load(UInt32.self, at: record) ?? 0
      return FieldRecord(
        name: memory.relativeString(at: record.offset(by: Fields.name)) ?? "",
        type: type(namedAt: record.offset(by: Fields.type)),
        isIndirect: flags & Fields.isIndirect != 0, isVariable: flags & Fields.isVariable != 0)
    }
  }

  /// Reads no name or type, so it is cheap to ask of every descriptor in an image.
  func isStructWithOneField(_ descriptor: Address) -> Bool {
    guard contextKind(at: descriptor) == .struct,
      let table = memory.relative(at: descriptor.offset(by: Descriptor.fields))
    else { return false }
    return memory.integer(UInt32.self, at: table, plus: MetadataLayout.Fields.count) == 1
  }

  /// The address of a generic declaration's parameter count, which the rest of its signature
  /// follows.
  func genericHeader(of descriptor: Address) -> Address? {
    guard let kind = contextKind(at: descriptor), kind != .protocol,
      let flags = memory.load(UInt32.self, at: descriptor), flags & Descriptor.Flag.isGeneric != 0
    else { return nil }
    return descriptor.offset(by: kind.genericHeaderOffset)
  }

  /// The shape of `any A & B`.
  func existential(of protocols: [Declaration], isClassBound: Bool) -> TypeRef.Existential? {
    typealias Flag = Descriptor.Flag
    var shape = TypeRef.Existential(
      protocols: protocols, container: isClassBound ? .object : .opaque, witnessTables: 0)
    var isError = false
    for member in protocols where !Toolchain.markerProtocols.contains(member.qualifiedName) {
      guard let descriptor = member.descriptor, let flags = memory.load(UInt32.self, at: descriptor)
      else { return nil }
      shape.witnessTables += 1
      if flags & Flag.protocolAllowsValues == 0 { shape.container = .object }
      if flags & Flag.specialProtocolMask == Flag.errorProtocol { isError = true }
    }
    if isError, shape.witnessTables == 1, !isClassBound { shape.container = .error }
    return shape
  }

  private func contextKind(at descriptor: Address) -> ContextKind? {
    guard descriptor % 4 == 0, let flags = memory.load(UInt32.self, at: descriptor) else {
      return nil
    }
    return ContextKind(rawValue: flags & Descriptor.Flag.kindMask)
  }

  /// The module, the enclosing types and functions, and then the context itself.
  private func scopes(of context: Address) -> [Declaration.Scope]? {
    nested {
      guard let kind = contextKind(at: context) else { return nil }
      let count = genericHeader(of: context).flatMap { memory.integer(UInt16.self, at: $0) } ?? 0
      var scope = Declaration.Scope(name: nil, parameterCount: count)
      let nameField = context.offset(by: Descriptor.name)
      if kind == .extension, let extended = type(namedAt: nameField)?.declaration {
        return extended.scopes + [scope]
      }
      if kind != .extension, kind != .anonymous {
        guard let name = memory.relativeString(at: nameField), !name.isEmpty else { return nil }
        scope.name = name
      }
      if kind == .module { return [scope] }
      guard let parent = memory.indirectable(at: context.offset(by: Descriptor.parent)),
        let outer = scopes(of: parent)
      else { return nil }
      return outer + [scope]
    }
  }
}
