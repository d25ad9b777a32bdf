import MortalProcess

/// Reads the descriptions of types that the compiler and the runtime left in a process.
///
/// Any address may be junk. Every read is checked, and every loop and recursion has a limit.
final class Reflection {
  let memory: FrozenMemory
  let images: [LoadedImage]
  let symbols: SymbolIndex
  let type = TypeTable()

  var declarationAtAddress: [Address: Declaration?] = [:]
  var declarationWithName: [String: Declaration] = [:]
  var typeAtMetadata: [Address: TypeRef] = [:]
  var typeAtMangledName: [Address: TypeRef] = [:]
  var sectionIndexes: [Address: SectionIndex] = [:]
  /// One runtime record for each type that has been met through one.
  var metadataOfType: [TypeRef: Address] = [:]

  private var nesting = 0

  init(memory: FrozenMemory, images: [LoadedImage]) {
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
    guard bytes.first == MangledNameParser.accessorReference else {
      return MangledNameParser.parse(
        Array(bytes.prefix(Self.length(ofName: bytes))), at: name, in: self)
    }
    // Before Swift 6.4, a noncopyable field's type is erased. The name survives as a symbol.
    let types = symbols.symbols(at: name).compactMap { symbol -> TypeRef? in
      let words = symbol.name.split(separator: " ")
      guard words.count >= 2, words[0] == "get_type_metadata" else { return nil }
      return MangledNameParser.parse(Array(words[1].utf8), at: nil, in: self)
    }
    return Set(types).count == 1 ? types[0] : nil
  }

  /// A name ends at a zero byte, except for one inside a reference.
  private static func length(ofName bytes: UnsafeRawBufferPointer) -> Int {
    var length = 0
    while length < min(bytes.count, 16384), bytes[length] != 0 {
      length += bytes[length] < 0x18 ? 5 : bytes[length] < 0x20 ? 9 : 1
    }
    return length
  }
}
