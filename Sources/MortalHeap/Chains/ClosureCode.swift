import MortalProcess

/// The functions behind a closure value.
struct ClosureCode {
  let site: ClosureSite
  let name: FunctionName
  /// The function that the value points at, which unpacks the context.
  let entry: Symbol
  /// The closure itself, or `entry` if the optimiser has inlined it there.
  let body: Symbol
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

    guard entry.stem.hasSuffix("TA") else {
      body = entry
      return
    }
    let closure = String(entry.stem.dropLast(2))
    let callees = MachineCode(entry, in: reflection).callees
    body =
      callees.first { $0.name == closure } ?? image.symbol(named: closure)
      ?? callees.first { $0.name.hasPrefix(closure) && !$0.name.hasSuffix("Tm") } ?? entry
  }

  /// The addresses whose lines are looked up: a spread, since the first often has none.
  var samples: [Address] {
    (body == entry ? [body] : [body, entry]).flatMap { symbol in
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
