import MortalProcess
import MortalReport

/// Describes one closure from its symbols and from what the symbolizer said about them.
struct ClosureReader {
  private(set) var description: ClosureDescription
  /// The places that the closure may have come from, if the optimiser merged several.
  private(set) var rivals: [SourceLocation] = []

  private let code: ClosureCode
  private let answers: Symbolizer.Answers
  private let reflection: Reflection

  init(code: ClosureCode, answers: Symbolizer.Answers, reflection: Reflection, isOptimised: Bool) {
    (self.code, self.answers, self.reflection) = (code, answers, reflection)
    description = ClosureDescription(
      function: code.name, isToolchain: Toolchain.modules.contains(code.name.module))
    description.location = declaredLocation
    if code.name.kind == .methodReference {
      // If the method was inlined unseen, what remains are the calls that the method itself makes.
      let isTrustworthy =
        !isOptimised || description.location != nil
        || code.worker.range.count <= ClosureCode.stubSize
      description.boundMethod = inlinedMethod ?? (isTrustworthy ? calledMethod : nil)
    } else if code.name.kind == .closure {
      readCaptures(areAllListed: !isOptimised)
    }
    consultCreationSites()
  }

  /// The frames at each sampled address, innermost first, and the position of the closure's own.
  private var stacks: [(frames: [Symbolizer.Frame], own: [Int])] {
    code.samples.compactMap { answers.frames[$0] }.map { frames in
      (frames, frames.indices.filter { FunctionName(symbol: frames[$0].symbol) == code.name })
    }
  }

  private var declaredLocation: SourceLocation? {
    let own = stacks.flatMap { stack in stack.own.reversed().map { stack.frames[$0] } }
    return own.first { $0.declarationLine > 0 }
      .map { SourceLocation(file: $0.declarationFile, line: $0.declarationLine) }
      ?? own.first { $0.line > 0 }.map { SourceLocation(file: $0.file, line: $0.line) }
  }

  /// A closure's variables are its parameters, its captures and its locals, in that order.
  private mutating func readCaptures(areAllListed: Bool) {
    guard let line = description.location?.line else { return }
    let variables = (answers.variables[code.body.range.lowerBound] ?? []).filter {
      $0.function.isEmpty && $0.declarationLine <= line && !$0.name.hasPrefix("$τ")
    }
    description.captureLists = [
      variables.dropFirst(code.name.parameterCount).map(\.name),
      variables.filter { $0.name == "self" || (1..<line).contains($0.declarationLine) }.map(\.name),
    ]
    description.mayCaptureSelf =
      !areAllListed || variables.isEmpty || variables.contains { $0.name == "self" }
  }

  private var inlinedMethod: String? {
    stacks.lazy.compactMap { frames, _ in
      frames.compactMap { FunctionName(symbol: $0.symbol) }.last { $0.kind != .methodReference }
    }.first { $0.kind == .function }?.member
  }

  /// The one method that a method reference calls, directly or through the receiver's class.
  private var calledMethod: String? {
    let machineCode = MachineCode(code.worker.range, in: reflection)
    let targets = machineCode.callees + machineCode.methods(ofClass: code.site.contextMetadata)
    let members = targets.compactMap { FunctionName(symbol: $0.name) }
      .filter { $0.kind == .function && $0.member?.last == ")" }.compactMap(\.member)
    return Set(members).count == 1 ? members[0] : nil
  }

  /// Supplies a missing line, and corrects a name and line that belong to a merged twin.
  private mutating func consultCreationSites() {
    let lineage = ClassMetadata(at: code.site.contextMetadata, in: reflection)?.lineage(
      in: reflection)
    let receivers = (lineage ?? []).map { $0.declaration.name(with: [], withModule: false) }
    let isInReceiver = { (name: FunctionName) in name.owner.map(receivers.contains) == true }
    let isOwn = { [code] (name: FunctionName) in name.enclosing == code.name.enclosing }

    // An instruction may be charged to a function that was inlined around it, which tells nothing.
    var makers: [SourceLocation: FunctionName] = [:]
    for frames in code.creations.compactMap({ answers.frames[$0] }) {
      let named = frames.compactMap { frame in
        FunctionName(symbol: frame.symbol).map { ($0, frame) }
      }
      let maker = named.first { isOwn($0.0) } ?? named.first { isInReceiver($0.0) }
      if let (name, frame) = maker, frame.line > 0 {
        makers[SourceLocation(file: frame.file, line: frame.line)] = name
      }
    }
    let isMerged = makers.count > 1 && makers.values.contains(where: isOwn)
    let inReceiver = makers.filter { isInReceiver($0.value) }
    let likely = (isMerged && !inReceiver.isEmpty ? inReceiver : makers.filter { isOwn($0.value) })
      .sorted { ($0.key.file, $0.key.line) < ($1.key.file, $1.key.line) }
    rivals = likely.map(\.key)
    guard let (location, maker) = likely.first(where: { isOwn($0.value) }) ?? likely.first else {
      return
    }

    if description.location == nil || !isOwn(maker) { description.location = location }
    description.function?.owner = maker.owner
    description.function?.member = maker.member
    if isMerged { description.captureLists = [] }
  }
}
