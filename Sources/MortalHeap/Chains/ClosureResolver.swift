import MortalProcess
import MortalReport

/// Finds the names and source lines of closures, asking the symbolizer once for each image.
struct ClosureResolver {
  /// The functions behind a closure value.
  private struct Code {
    var site: ClosureSite
    var name: FunctionName
    /// The function that the value points at, which unpacks the context.
    var entry: Symbol
    /// The closure itself, unless the optimiser has inlined it into `entry`.
    var body: Symbol?

    /// The addresses whose lines are looked up: a spread, since the first often has none.
    var samples: [Address] {
      [body, entry].compactMap { $0?.range }.flatMap { range in
        stride(from: range.lowerBound, to: range.upperBound, by: max(4, range.count / 32))
      }
    }
  }

  private(set) var gaps = Set<BuildGap>()

  private let process: FrozenProcess
  private let reflection: Reflection

  init(process: FrozenProcess, reflection: Reflection) {
    self.process = process
    self.reflection = reflection
  }

  mutating func describe(_ sites: Set<ClosureSite>) -> [ClosureSite: ClosureDescription] {
    var descriptions: [ClosureSite: ClosureDescription] = [:]
    for image in process.images {
      let own = sites.filter { image.range.contains($0.function) }
      let isToolchain = Toolchain.owns(library: image.name)
      let codes = own.compactMap { code(for: $0, in: image) }
      for site in own { descriptions[site] = ClosureDescription(isToolchain: isToolchain) }
      if codes.count < own.count, !isToolchain, !image.hasSymbols {
        gaps.insert(
          image.isMissingFromDisk ? .file(image: image.name) : .symbols(image: image.name))
      }
      let written = codes.filter { $0.name.kind != .thunk }
      let answers = isToolchain ? .init() : lookUp(written, in: image)
      for code in codes { descriptions[code.site] = describe(code, answers: answers) }
    }
    return descriptions
  }

  private mutating func lookUp(_ codes: [Code], in image: LoadedImage) -> Symbolizer.Answers {
    guard !codes.isEmpty else { return .init() }
    guard image.hasDebugInfo, let symbolizer = Symbolizer(for: process.images) else {
      gaps.insert(image.hasDebugInfo ? .symbolizer : .debugInfo(image: image.name))
      return .init()
    }
    let answers = symbolizer.look(
      in: image, code: codes.flatMap(\.samples),
      functions: codes.map { ($0.body ?? $0.entry).range.lowerBound })
    // A library of the toolchain's that was linked in may have brought the only debug information.
    if !answers.frames.values.joined().contains(where: { $0.line > 0 || $0.declarationLine > 0 }) {
      gaps.insert(.debugInfo(image: image.name))
    }
    return answers
  }

  private func code(for site: ClosureSite, in image: LoadedImage) -> Code? {
    // An async closure points at a record, which points at its code.
    let isCode = image.codeRanges.contains { $0.contains(site.function) }
    let direct = reflection.symbols.symbols(at: site.function).filter { !$0.name.hasSuffix("Tu") }
    let start =
      isCode && !direct.isEmpty ? site.function : reflection.memory.relative(at: site.function)
    let candidates = (start.map(reflection.symbols.symbols(at:)) ?? []).compactMap { symbol in
      Self.name(ofSymbol: symbol.name).map { (symbol: symbol, name: $0) }
    }
    guard let (entry, name) = candidates.first else { return nil }

    var code = Code(site: site, name: name, entry: entry)
    let stem = entry.name.prefix { $0 != "." }
    if stem.hasSuffix("TA") {
      let callees = MachineCode(entry, in: reflection).callees
      code.body =
        callees.first { $0.name == stem.dropLast(2) }
        ?? image.symbol(named: String(stem.dropLast(2)))
        ?? callees.first { Self.name(ofSymbol: $0.name) == name }
    }
    return code
  }

  private func describe(_ code: Code, answers: Symbolizer.Answers) -> ClosureDescription {
    var description = ClosureDescription(
      function: code.name, isToolchain: Toolchain.modules.contains(code.name.module))
    let stacks = code.samples.compactMap { answers.frames[$0] }
    let isOwn = { (frame: Symbolizer.Frame) in Self.name(ofSymbol: frame.symbol) == code.name }
    let own = stacks.flatMap { $0.reversed().filter(isOwn) }
    if let frame = own.first(where: { $0.declarationLine > 0 }) {
      description.location = SourceLocation(
        file: frame.declarationFile, line: frame.declarationLine)
    } else if let frame = own.first(where: { $0.line > 0 }) {
      description.location = SourceLocation(file: frame.file, line: frame.line)
    }

    if code.name.kind == .closure, let line = description.location?.line {
      // A closure's variables are its parameters, its captures and its locals, in that order.
      let variables = (answers.variables[(code.body ?? code.entry).range.lowerBound] ?? [])
        .filter { $0.function.isEmpty && $0.declarationLine <= line }
      description.captureLists = [
        variables.dropFirst(code.name.parameterCount).map(\.name),
        variables.filter { $0.name == "self" || (1..<line).contains($0.declarationLine) }.map(
          \.name),
      ]
    } else if code.name.kind == .methodReference {
      let inlined = stacks.lazy.compactMap { stack in
        stack.firstIndex(where: isOwn).flatMap {
          $0 > 0 ? Self.name(ofSymbol: stack[$0 - 1].symbol) : nil
        }
      }
      description.boundMethod =
        inlined.first { $0.kind == .function }?.member
        ?? calledMethod(of: code, canSeeInlining: description.location != nil)
    }
    return description
  }

  /// The one method that a method reference calls, directly or through the receiver's class.
  private func calledMethod(of code: Code, canSeeInlining: Bool) -> String? {
    let function = code.body ?? code.entry
    // If the method was inlined unseen, what remains are the calls that the method itself makes.
    guard canSeeInlining || process.isUnoptimised || function.range.count <= 32 else { return nil }
    let machineCode = MachineCode(function, in: reflection)
    let targets = machineCode.callees + machineCode.methods(ofClass: code.site.contextMetadata)
    let members = targets.compactMap { Self.name(ofSymbol: $0.name) }
      .filter { $0.kind == .function && $0.member?.last == ")" }.compactMap(\.member)
    return Set(members).count == 1 ? members[0] : nil
  }

  private static func name(ofSymbol symbol: String) -> FunctionName? {
    Demangler.demangle(String(symbol.prefix { $0 != "." })).map(FunctionName.init(demangled:))
  }
}
