import MortalImage
import MortalRuntime

/// The short texts among a program's constants.
///
/// A short string does not show whether it was a literal. If the same text stands in the program's
/// file, then showing it gives away none of the program's data. An optimised build has few such
/// texts, since it puts short literals straight into its instructions.
struct ShortLiterals {
  private var texts = Set<[UInt8]>()

  init(in images: [LoadedImage], memory: FrozenMemory) {
    for constants in images.filter(\.isSwift).compactMap({ $0.section(named: ".rodata") }) {
      var rest = memory.bytes(at: constants.lowerBound, count: constants.count) ?? .empty
      while rest.count > 0 {
        let text = rest.beforeZero
        if text.count > 0, text.count <= RuntimeLayout.longestShortString {
          texts.insert(Array(text))
        }
        rest = rest.slice(text.count + 1)
      }
    }
  }

  func contains(_ text: String) -> Bool { texts.contains(Array(text.utf8)) }
}
