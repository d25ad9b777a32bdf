import MortalHeapGraph
import MortalImage
import MortalLinux
import MortalReport
import MortalRuntime
import MortalSystem

/// The code that a suspended task will run next, in one of its frames.
struct ResumePoint {
  /// The line of the `await` comes within this many samples.
  private static let mostSamples = 48

  let site: CodeSite
  let function: FunctionName?
  let samples: [Address]

  private let reflection: Reflection

  init(_ site: CodeSite, reflection: Reflection) {
    self.site = site
    self.reflection = reflection
    let symbol = reflection.symbols.symbol(containing: site.function)
    function = symbol.flatMap { FunctionName(symbol: $0.name) }
    let end = symbol?.range.upperBound ?? site.function
    samples = Array(stride(from: site.function, to: end, by: 4).prefix(Self.mostSamples))
  }

  /// The first line in it that is not the toolchain's, which is that of the `await`.
  func location(in answers: Symbolizer.Answers) -> SourceLocation? {
    let frames = samples.lazy.flatMap { answers.frames[$0] ?? [] }
    return frames.first { frame in
      guard frame.line > 0, let name = FunctionName(symbol: frame.symbol) else { return false }
      return !reflection.isToolchain(name.module, at: site.function)
    }?.location
  }
}
