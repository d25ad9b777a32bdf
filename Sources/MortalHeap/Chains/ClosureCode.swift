import MortalProcess

/// The functions behind a closure value.
struct ClosureCode {
  /// A function no longer than this does nothing but call another.
  static let stubSize = 32

  let site: ClosureSite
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
  init?(_ site: ClosureSite, in image: LoadedImage, reflection: Reflection) {
    // An async closure points at a record, which points at its code.
    let direct = reflection.symbols.symbols(at: site.function)
    let isRecord = direct.contains { $0.stem.hasSuffix("Tu") }
    let symbols =
      isRecord
      ? reflection.memory.relative(at: site.function).map(reflection.symbols.symbols(at:)) : direct
    guard let entry = symbols?.first(where: { FunctionName(symbol: $0.name) != nil }),
      let name = FunctionName(symbol: entry.name)
    else { return nil }
    (self.site, self.name, self.entry) = (site, name, entry)

    body = Self.body(behind: entry, in: image, reflection: reflection) ?? entry

    // The optimiser turns all but one of several equal method references into jumps to that one.
    worker = body
    for _ in 0..<4 where name.kind == .methodReference && worker.range.count <= Self.stubSize {
      let callees = MachineCode(worker.range, in: reflection).callees
      worker = callees.first { FunctionName(symbol: $0.name)?.kind == .methodReference } ?? worker
    }
  }

  private static func body(behind entry: Symbol, in image: LoadedImage, reflection: Reflection)
    -> Symbol?
  {
    guard entry.stem.hasSuffix("TA") else { return nil }
    let closure = String(entry.stem.dropLast(2))
    let callees = MachineCode(entry.range, in: reflection).callees
    return callees.first { $0.name == closure } ?? image.symbol(named: closure)
      ?? callees.first { $0.name.hasPrefix(closure) && !$0.name.hasSuffix("Tm") }
  }

  /// The addresses whose lines are looked up: a spread, since the first often has none.
  var samples: [Address] {
    ([body] + [entry, worker].filter { $0 != body }).flatMap { symbol in
      stride(
        from: symbol.range.lowerBound, to: symbol.range.upperBound,
        by: Int(max(4, (symbol.range.upperBound - symbol.range.lowerBound) / 32)))
    }
  }
}

extension Symbol {
  /// The name without the number that the compiler adds to a copy.
  fileprivate var stem: Substring { name.prefix { $0 != "." } }
}

extension FunctionName {
  init?(symbol: String) {
    guard let text = Demangler.demangle(String(symbol.prefix { $0 != "." })) else { return nil }
    self.init(demangled: text)
  }
}
