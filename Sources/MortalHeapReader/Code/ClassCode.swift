import MortalHeapGraph
import MortalImage
import MortalLinux
import MortalReport
import MortalRuntime

/// The two functions that destroy an instance of a class. Every class has them, and they are
/// charged to its `deinit`, or else to its declaration.
struct ClassCode {
  let site: CodeSite
  let name: FunctionName
  let samples: [Address]

  /// Fails if the image has no symbol for them.
  init?(_ site: CodeSite, reflection: Reflection) {
    // The optimiser may give several classes one such function, which then tells nothing.
    let symbols = reflection.symbols.symbols(at: site.function).map(\.name)
    guard Set(symbols).count == 1, let name = FunctionName(symbol: symbols[0]) else { return nil }
    self.site = site
    self.name = name
    // The other function lies just before this one, so no search of all symbols is needed.
    let previous = (1...Address(16)).lazy.compactMap {
      reflection.symbols.symbol(containing: site.function &- $0)
    }.first
    let isSibling = previous?.name == SymbolName(symbols[0]).deinitializer
    samples = [site.function] + (isSibling ? [previous?.range.lowerBound].compactMap(\.self) : [])
  }

  func location(in answers: Symbolizer.Answers) -> SourceLocation? {
    let frames = samples.compactMap { answers.frames[$0]?.last }
    return frames.first { $0.declarationLine > 0 }.map {
      SourceLocation(file: $0.declarationFile, line: $0.declarationLine)
    }
  }
}
