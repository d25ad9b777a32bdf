import MortalProcess

/// Why a Swift program's memory could not be turned into a graph.
package enum HeapError: Error, Equatable, CustomStringConvertible {
  case unknownRuntime(image: String)
  case tooLarge

  package var description: String {
    switch self {
    case .unknownRuntime(let image):
      "the Swift runtime in \(image) is not a version that mortal can read. Build the program "
        + "with Swift 6 and an unmodified standard library, or use a newer mortal"
    case .tooLarge:
      "its heap has more than 4 billion blocks or references. Use a smaller workload"
    }
  }
}

/// Makes sure that a program's runtime lays out its types as we expect.
///
/// The runtime states no version, so this tries our reader on types whose layouts are known.
enum RuntimeCheck {
  static func verify(_ layouts: LayoutEngine) throws(HeapError) {
    let reflection = layouts.reflection
    func size(of name: String, _ arguments: [TypeRef] = []) -> Int? {
      let declaration = reflection.declaration(named: ["Swift", name], kind: .struct)
      return layouts.layout(of: reflection.type(.nominal(declaration, arguments: arguments)))
        .flatMap { $0.hasReferences ? $0.size : nil }
    }
    let element = reflection.type(.builtin(.object))
    if size(of: "String") == 16, size(of: "Array", [element]) == 8 { return }
    let runtime =
      reflection.images.first { $0.name == "libswiftCore.so" } ?? reflection.images.first
    throw .unknownRuntime(image: runtime?.path ?? "the program")
  }
}
