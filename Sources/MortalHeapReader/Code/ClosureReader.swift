import MortalHeapGraph
import MortalLinux
import MortalReport
import MortalRuntime

/// Describes one closure from its symbols and from what the symbolizer said about them.
struct ClosureReader {
  private(set) var description: CodeDescription
  /// The places that the closure may have come from, if the optimiser merged several.
  private(set) var rivals: [SourceLocation] = []

  private let closure: ClosureCode
  private let answers: Symbolizer.Answers
  private let code: MachineCode

  init(_ closure: ClosureCode, answers: Symbolizer.Answers, code: MachineCode, isOptimised: Bool) {
    self.closure = closure
    self.answers = answers
    self.code = code
    let isToolchain = code.reflection.isToolchain(closure.name.module, at: closure.site.function)
    description = CodeDescription(function: closure.name, isToolchain: isToolchain)
    description.location = declaredLocation
    if closure.name.kind == .methodReference {
      // If the method was inlined unseen, what remains are the calls that the method itself makes.
      let areCallsItsOwn = !isOptimised || description.location != nil || closure.isWorkerAStub
      description.boundMethod = inlinedMethod ?? (areCallsItsOwn ? calledMethod : nil)
    } else if closure.name.kind == .closure {
      readCaptures(areAllListed: !isOptimised)
      description.localCallee = calledLocalFunction
      description.mayCaptureWrapper =
        !isToolchain && contextClasses.contains(where: code.reflection.hasWrapper(around:))
    }
    consultCreationSites()
  }

  /// The frames at each sampled address, innermost first.
  private var stacks: [[Symbolizer.Frame]] { closure.samples.compactMap { answers.frames[$0] } }

  /// The class of its context, and the superclasses. A lone captured object serves as the context.
  private var contextClasses: [Declaration] {
    let metadata = ClassMetadata(at: closure.site.contextMetadata, in: code.reflection)
    return metadata?.lineage(in: code.reflection).map(\.declaration) ?? []
  }

  private var declaredLocation: SourceLocation? {
    let frames = stacks.flatMap { $0.reversed() }
    let ownSymbols = Set(frames.map(\.symbol)).filter { FunctionName(symbol: $0) == closure.name }
    let own = frames.filter { ownSymbols.contains($0.symbol) }
    if let frame = own.first(where: { $0.declarationLine > 0 }) {
      return SourceLocation(file: frame.declarationFile, line: frame.declarationLine)
    }
    return own.lazy.compactMap(\.location).first
  }

  /// A closure's variables are its parameters, its captures and its locals, in that order.
  private mutating func readCaptures(areAllListed: Bool) {
    guard let line = description.location?.line else { return }
    // A name that begins with `$τ` is a generic parameter.
    let variables = answers.variables[closure.body.range.lowerBound, default: []].filter {
      $0.function.isEmpty && $0.declarationLine <= line && !$0.name.hasPrefix("$τ")
    }
    let afterParameters = variables.dropFirst(closure.name.parameterCount)
    let declaredOutside = variables.filter {
      $0.name == "self" || (1..<line).contains($0.declarationLine)
    }
    description.captureLists = [afterParameters.map(\.name), declaredOutside.map(\.name)]
    description.mayCaptureSelf =
      !areAllListed || variables.isEmpty || variables.contains { $0.name == "self" }
  }

  private var calledLocalFunction: String? {
    let callees = code.callees(of: closure.body).compactMap { FunctionName(symbol: $0.name) }
    for callee in callees where callee.enclosing == closure.name.enclosing {
      if case .localFunction(let name) = callee.kind { return name }
    }
    return nil
  }

  /// The method that the optimiser has inlined into a method reference.
  private var inlinedMethod: String? {
    let outermostCallees = stacks.lazy.compactMap { frames in
      frames.compactMap { FunctionName(symbol: $0.symbol) }.last { $0.kind != .methodReference }
    }
    return outermostCallees.first { $0.kind == .function }?.member
  }

  /// The one method that a method reference calls, directly or through the receiver's class.
  private var calledMethod: String? {
    let targets =
      code.callees(of: closure.worker)
      + code.methods(ofClass: closure.site.contextMetadata, usedBy: closure.worker)
    let functions = targets.compactMap { FunctionName(symbol: $0.name) }.filter {
      $0.kind == .function
    }
    // An accessor has no parentheses.
    let methods = functions.compactMap(\.member).filter { $0.last == ")" }
    return Set(methods).count == 1 ? methods[0] : nil
  }

  /// Supplies a missing line, and corrects a name and line that belong to a merged twin.
  ///
  /// If `Inbox` and `Outbox` both write `{ self.close() }`, one function may serve both, under the
  /// name of either. The class of the captured object then tells which of the two makers is right.
  private mutating func consultCreationSites() {
    let receivers = contextClasses.map(\.nestedName)
    let ownScope = closure.name.enclosing
    func isInReceiver(_ name: FunctionName) -> Bool { name.owner.map(receivers.contains) == true }
    func isOwn(_ name: FunctionName) -> Bool { name.enclosing == ownScope }

    // An instruction may be charged to a function that was inlined around it, which tells nothing.
    var makers: [SourceLocation: FunctionName] = [:]
    for frames in closure.creations.compactMap({ answers.frames[$0] }) {
      let named = frames.compactMap { frame in
        FunctionName(symbol: frame.symbol).map { (name: $0, frame: frame) }
      }
      let maker = named.first { isOwn($0.name) } ?? named.first { isInReceiver($0.name) }
      if let maker, let location = maker.frame.location { makers[location] = maker.name }
    }
    let isMerged = makers.count > 1 && makers.values.contains(where: isOwn)
    let inReceiver = makers.filter { isInReceiver($0.value) }
    let candidates =
      isMerged && !inReceiver.isEmpty ? inReceiver : makers.filter { isOwn($0.value) }
    let likely = candidates.sorted { ($0.key.file, $0.key.line) < ($1.key.file, $1.key.line) }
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

extension Symbolizer.Frame {
  /// `nil` for code that the compiler made.
  var location: SourceLocation? { line > 0 ? SourceLocation(file: file, line: line) : nil }
}
