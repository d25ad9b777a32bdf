/// Why a Swift program's memory could not be turned into a graph.
enum HeapError: Error, Equatable, CustomStringConvertible {
  case unknownRuntime(image: String)
  case tooLarge

  var description: String {
    switch self {
    case .unknownRuntime(let image):
      "the Swift runtime in \(image) is not a version that mortal can read. Build the program "
        + "with Swift 6 and an unmodified standard library, or use a newer mortal"
    case .tooLarge:
      "its heap has more than 4 billion blocks or references. Use a smaller workload"
    }
  }
}
