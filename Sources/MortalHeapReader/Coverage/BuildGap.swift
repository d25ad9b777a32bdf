import MortalReport

/// Something that a program was built without, which makes its report less exact.
enum BuildGap: Hashable {
  case reflectionMetadata(module: String)
  case fieldNames(module: String)
  case symbols(image: String)
  case debugInfo(image: String)
  case file(image: String)
  case symbolizer
  case optimisedAway(image: String)
  case merged(closures: [SourceLocation])

  /// What is missing, and how to get it.
  var explanation: String {
    switch self {
    case .reflectionMetadata(let module):
      "\(module) has no reflection metadata, so its references are guessed and unnamed; "
        + "build it without -disable-reflection-metadata"
    case .fieldNames(let module):
      "\(module) has no property names; build it without -disable-reflection-names"
    case .symbols(let image):
      "\(image) is stripped, so its closures have no names and what a Mutex holds is guessed; "
        + "run the unstripped build"
    case .debugInfo(let image):
      "\(image) has no debug information, so its closures have no lines; build it with -g"
    case .file(let image):
      "\(image) was deleted or replaced while in use, so its names are missing; "
        + "leave it in place until the program ends"
    case .optimisedAway(let image):
      "some closures in \(image) have no line, because they were optimised or built without -g; "
        + "run a debug build"
    case .merged(let closures):
      "the optimiser gave the closures at \(closures.prefix(8).map(\.shortText).joined(separator: ", ")) "
        + "the same code, so a finding may name the wrong one of them; a debug build tells which"
    case .symbolizer:
      "llvm-symbolizer was not found, so closures have no lines; put a Swift toolchain on PATH"
    }
  }
}
