import MortalProcess

/// The record of a closure's context, or of a box, and of what it captures.
struct ContextMetadata {
  let address: Address
  /// The offsets of the words that name the types of a generic context. Its captures follow them.
  let bindings: Range<Int>
  /// The captures' types, or `nil` if the compiler did not record them.
  let captures: [TypeRef]?

  /// Each generic parameter, and the binding that has its type if one does.
  private let parameters: [(type: TypeRef, binding: Int?)]

  init?(at address: Address, in reflection: Reflection) {
    let memory = reflection.memory
    guard let start = memory.integer(UInt32.self, at: address, plus: 8), start <= 4096,
      let descriptor = memory.word(at: address &+ 16),
      reflection.images.contains(where: { $0.range.contains(address) })
    else { return nil }
    self.address = address
    let counts = [0, 4, 8].compactMap { memory.integer(UInt32.self, at: descriptor, plus: $0) }
    guard counts.count == 3, counts.allSatisfy({ $0 <= 4096 }) else {
      (bindings, captures, parameters) = (ObjectHeader.size..<ObjectHeader.size, nil, [])
      return
    }
    bindings = ObjectHeader.size..<ObjectHeader.size + 8 * counts[2]
    captures = (0..<counts[0]).map {
      reflection.type(namedAt: descriptor.offset(by: 12 + 4 * $0)) ?? reflection.type.unknown
    }
    parameters = (0..<counts[1]).compactMap { index in
      let record = descriptor.offset(by: 12 + 4 * counts[0] + 8 * index)
      guard let type = reflection.type(namedAt: record),
        let source = memory.relativeString(at: record &+ 4)
      else { return nil }
      return (type, source.first == "B" ? Int(source.dropFirst()) ?? -1 : nil)
    }
  }

  /// What the generic parameters stand for in a context with the given bindings.
  func substitution(bindings words: [UInt], in reflection: Reflection) -> Substitution {
    let replacements = parameters.map { parameter, binding in
      // The compiler binds every parameter that the context's layout depends on. One that it
      // recovers from a capture instead can be stored directly only if it is a class.
      guard let binding else { return (parameter, reflection.type(.builtin(.object))) }
      let isBound = words.indices.contains(binding)
      return (
        parameter, isBound ? reflection.type(ofMetadata: words[binding]) : reflection.type.unknown
      )
    }
    return Substitution(Dictionary(replacements) { first, _ in first }, in: reflection)
  }
}
