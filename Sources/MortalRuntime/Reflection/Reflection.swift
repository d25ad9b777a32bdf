import MortalImage

/// Reads the descriptions of types that the compiler and the runtime left in a process.
///
/// There are three sources, with an extension for each. *Descriptors* say how a type was declared.
/// *Metadata* is the runtime's record of a type with its generic arguments filled in. *Sections* of
/// an image list what the other two leave out. Each source refers to the others.
///
/// Any address may be junk. Every read is checked, and every loop and recursion has a limit.
package final class Reflection: TypeResolver {
  package let memory: FrozenMemory
  package let images: [LoadedImage]
  package let symbols: SymbolIndex
  let type = TypeTable()

  // Each of these caches gets a placeholder before its entry is read, so junk that refers to itself
  // ends.
  var declarationAtAddress: [Address: Declaration?] = [:]
  var typeAtMetadata: [Address: TypeRef] = [:]
  private var typeAtMangledName: [Address: TypeRef] = [:]

  var declarationWithName: [String: Declaration] = [:]
  var sectionIndexes: [Address: SectionIndex] = [:]
  /// One runtime record for each type that has been met through one.
  var metadataOfType: [TypeRef: Address] = [:]

  private var nesting = 0

  package init(memory: FrozenMemory, images: [LoadedImage]) {
    self.memory = memory
    self.images = images
    symbols = SymbolIndex(images: images)
  }

  /// Runs `body`, unless reads already nest deeper than any real program makes them.
  func nested<Value>(_ body: () -> Value?) -> Value? {
    guard nesting < TypeTable.depthLimit else { return nil }
    nesting += 1
    defer { nesting -= 1 }
    return body()
  }

  /// The type whose mangled name the relative pointer at `address` leads to.
  func type(namedAt address: Address) -> TypeRef? {
    guard let name = memory.relative(at: address) else { return nil }
    if let known = typeAtMangledName[name] { return known }
    typeAtMangledName[name] = type.unknown
    let result = nested { parseType(at: name) } ?? type.unknown
    typeAtMangledName[name] = result
    return result
  }

  private func parseType(at name: Address) -> TypeRef? {
    guard let bytes = memory.bytes(from: name) else { return nil }
    if bytes.first == UInt8(ascii: MangledNameParser.Reference.accessor) {
      return type(ofAccessorNamedAt: name)
    }
    let length = MangledNameParser.length(ofName: bytes)
    return MangledNameParser.parse(Array(bytes.prefix(length)), at: name, in: self)
  }

  /// Before Swift 6.4, a noncopyable field's type is erased. Its name survives in a symbol.
  private func type(ofAccessorNamedAt address: Address) -> TypeRef? {
    let types = symbols.symbols(at: address).compactMap { symbol -> TypeRef? in
      let words = symbol.name.split(separator: " ")
      guard words.count >= 2, words[0] == "get_type_metadata" else { return nil }
      return MangledNameParser.parse(Array(words[1].utf8), at: nil, in: self)
    }
    return Set(types).count == 1 ? types[0] : nil
  }
}
