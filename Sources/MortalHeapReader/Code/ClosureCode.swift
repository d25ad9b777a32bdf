import MortalHeapGraph
import MortalImage
import MortalRuntime
import MortalSystem

/// The functions behind a closure value.
struct ClosureCode {
  /// How many addresses of each function are looked up.
  private static let samplesOfFunction = 32
  /// How many jumps from one method reference to another are followed.
  private static let mostJumps = 4

  let site: CodeSite
  let name: FunctionName
  /// The function that the value points at, which unpacks the context.
  let entry: Symbol
  /// The closure itself, or `entry` if the optimiser has inlined it there.
  let body: Symbol
  /// For a method reference, the function that really calls the method.
  private(set) var worker: Symbol
  /// The instructions that may have made it, if the image was optimised.
  var creations: [Address] = []

  /// Fails if the image has no symbol for the closure.
  init?(_ site: CodeSite, in image: LoadedImage, code: MachineCode) {
    let reflection = code.reflection
    var symbols = reflection.symbols.symbols(at: site.function)
    if symbols.contains(where: { SymbolName($0.name).isAsyncFunctionPointer }) {
      symbols =
        reflection.memory.relative(at: site.function).map(reflection.symbols.symbols(at:)) ?? []
    }
    guard let entry = symbols.first(where: { FunctionName(symbol: $0.name) != nil }),
      let name = FunctionName(symbol: entry.name)
    else { return nil }
    self.site = site
    self.name = name
    self.entry = entry
    body = Self.body(behind: entry, in: image, code: code) ?? entry

    // The optimiser turns all but one of several equal method references into jumps to that one.
    worker = body
    for _ in 0..<Self.mostJumps where name.kind == .methodReference && isWorkerAStub {
      let callees = code.callees(of: worker)
      worker = callees.first { FunctionName(symbol: $0.name)?.kind == .methodReference } ?? worker
    }
  }

  var isWorkerAStub: Bool { worker.range.count <= MachineCode.stubSize }

  /// The addresses whose lines are looked up: a spread, since the first often has none.
  var samples: [Address] {
    let functions = [body] + [entry, worker].filter { $0 != body }
    return functions.map(\.range).flatMap { range in
      stride(
        from: range.lowerBound, to: range.upperBound,
        by: max(4, range.count / Self.samplesOfFunction))
    }
  }

  private static func body(behind entry: Symbol, in image: LoadedImage, code: MachineCode)
    -> Symbol?
  {
    guard let closure = SymbolName(entry.name).forwardedFunction else { return nil }
    let callees = code.callees(of: entry)
    if let exact = callees.first(where: { $0.name == closure }) ?? image.symbol(named: closure) {
      return exact
    }
    // A specialisation has the closure's symbol with an ending.
    return callees.first { $0.name.hasPrefix(closure) && !SymbolName($0.name).isMergedFunction }
  }
}
