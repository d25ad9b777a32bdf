import MortalImage
import MortalSystem

/// The record of a closure's context, or of a box, and of what it captures.
package struct ContextMetadata {
  private typealias Layout = MetadataLayout.Captures

  /// A generic parameter, and where a context has the type that it stands for.
  private struct Parameter {
    let type: TypeRef
    /// `nil` if the type is recovered from a capture instead.
    let binding: Int?
  }

  package let address: Address
  /// The offsets of the words that name the types of a generic context. Its captures follow them.
  package private(set) var bindings = ObjectHeader.size..<ObjectHeader.size
  /// The captures' types. It is empty if the compiler did not record them.
  package private(set) var captures: [TypeRef] = []

  private var parameters: [Parameter] = []

  package init?(at address: Address, in reflection: Reflection) {
    typealias Box = MetadataLayout.Box
    let memory = reflection.memory
    let limit = MetadataLayout.largestContext
    guard let start = memory.integer(UInt32.self, at: address, plus: Box.offsetOfContents),
      start <= limit, let descriptor = memory.word(at: address.offset(by: Box.description)),
      reflection.images.contains(where: { $0.range.contains(address) })
    else { return nil }
    self.address = address

    guard let captureCount = memory.integer(UInt32.self, at: descriptor, plus: Layout.captureCount),
      let sourceCount = memory.integer(UInt32.self, at: descriptor, plus: Layout.sourceCount),
      let bindingCount = memory.integer(UInt32.self, at: descriptor, plus: Layout.bindingCount),
      max(captureCount, sourceCount, bindingCount) <= limit
    else { return }
    bindings = ObjectHeader.size..<ObjectHeader.size + 8 * bindingCount
    let firstCapture = descriptor.offset(by: Layout.size)
    captures = (0..<captureCount).map {
      reflection.type(namedAt: firstCapture.offset(by: Layout.captureSize * $0))
        ?? reflection.type.unknown
    }
    let firstSource = firstCapture.offset(by: Layout.captureSize * captureCount)
    parameters = (0..<sourceCount).compactMap {
      Self.parameter(at: firstSource.offset(by: Layout.sourceSize * $0), in: reflection)
    }
  }

  /// A source such as `B1` says that the parameter is in the second binding.
  private static func parameter(at record: Address, in reflection: Reflection) -> Parameter? {
    guard let type = reflection.type(namedAt: record),
      let source = reflection.memory.relativeString(at: record.offset(by: Layout.sourceText))
    else { return nil }
    return Parameter(type: type, binding: source.first == "B" ? Int(source.dropFirst()) ?? -1 : nil)
  }

  /// What the generic parameters stand for in a context with the given bindings.
  package func substitution(bindings words: [UInt], in reflection: Reflection) -> Substitution {
    func argument(for parameter: Parameter) -> TypeRef {
      // The compiler binds every parameter that the context's layout depends on. One that it
      // recovers from a capture instead can be stored directly only if it is a class.
      guard let binding = parameter.binding else { return reflection.type(.builtin(.object)) }
      guard words.indices.contains(binding) else { return reflection.type.unknown }
      return reflection.type(ofMetadata: words[binding])
    }
    let replacements = parameters.map { ($0.type, argument(for: $0)) }
    return Substitution(Dictionary(replacements) { first, _ in first }, in: reflection)
  }
}
