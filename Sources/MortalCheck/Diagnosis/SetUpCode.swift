/// Tells which code runs only while an object, a global or the app is being set up.
final class SetUpCode {
  /// Through how many callers a function is traced back to set-up code. The limit ends recursion.
  private static let callerDepthLimit = 8
  /// How many calls are looked at for one point. Code with more ways to run is not set-up code.
  private static let callLimit = 24

  private let isWholeApp: Bool
  private let callGraph: CallGraph
  private var closureRunsByFunction: [Function: ClosureRuns] = [:]

  init(analysis: Analysis) {
    isWholeApp = analysis.project.hasApplicationDelegate
    callGraph = analysis.usage.calls
  }

  // MARK: Functions

  /// Whether a function runs at most once for each instance: it is set-up code, or its only call is
  /// in such a function.
  func runsOnce(_ function: Function) -> Bool {
    var function = function
    for _ in 0...Self.callerDepthLimit {
      if isSetUp(function) { return true }
      let calls = callGraph.calls(to: function)
      guard calls.count == 1, !calls[0].isDeferred else { return false }
      function = calls[0].function
    }
    return false
  }

  /// Whether a function runs only to give a global or a static property its initial value.
  func computesGlobal(_ function: Function) -> Bool {
    var function = function
    for _ in 0...Self.callerDepthLimit {
      if function.kind == .initialValue { return function.isStatic }
      let calls = callGraph.calls(to: function)
      guard function.isStatic, calls.count == 1, !calls[0].isDeferred,
        !mayHaveOtherCallers(function)
      else { return false }
      function = calls[0].function
    }
    return false
  }

  private func isSetUp(_ function: Function) -> Bool {
    if function.kind == .initializer || function.kind == .topLevelCode { return true }
    if FrameworkClasses.setUpMethods.contains(function.name) { return true }
    // Loading sets an outlet once.
    return function.kind == .didSet && function.fact.traits.contains(.outlet)
  }

  /// Whether a function sets up the window of an app or of a scene.
  private func launchesApp(_ function: Function) -> Bool {
    let isOfEntryPoint = function.owner?.declaration?.fact.traits.contains(.main) == true
    if isOfEntryPoint, function.name == FrameworkClasses.swiftUIBody { return true }
    let words = [function.name] + function.parameters.map(\.label)
    return words.contains(where: FrameworkClasses.launchWords.contains)
  }

  // MARK: Points

  /// The set-up functions that lead to some code, or `nil` if anything else may lead to it too.
  func functions(leadingTo point: ProgramPoint) -> [Function]? {
    var found: [Function] = []
    var pending = [point]
    for _ in 0...Self.callLimit {
      guard let point = pending.popLast() else { return found }
      guard !mayRepeat(point) else { return nil }
      let function = point.function
      if function.kind == .initialValue || isSetUp(function) || launchesApp(function) {
        found.append(function)
        continue
      }
      let calls = calls(reaching: function)
      guard !calls.isEmpty, !mayBeCalledUnseen(function) else { return nil }
      pending += calls
    }
    return nil
  }

  /// What is made at launch, such as a window's root controller, mostly stays until the app ends.
  func isAtLaunch(_ point: ProgramPoint) -> Bool {
    launchesApp(point.function) && !mayRepeat(point)
  }

  /// Whether some code is in a closure whose first result a dependency container keeps.
  func makesSharedInstance(_ point: ProgramPoint) -> Bool {
    point.isDeferred && closureRuns(in: point.function).makesSharedInstance(point.block)
  }

  /// Whether some code may run many times for one call of its function.
  private func mayRepeat(_ point: ProgramPoint) -> Bool {
    if point.block.isInLoop { return true }
    return point.isDeferred && closureRuns(in: point.function).mayRepeat(point.block)
  }

  private func closureRuns(in function: Function) -> ClosureRuns {
    let runs = closureRunsByFunction[function] ?? ClosureRuns(in: function)
    closureRunsByFunction[function] = runs
    return runs
  }

  // MARK: Callers

  /// The app's calls of a function, and of the methods that it overrides.
  func calls(reaching function: Function) -> [ProgramPoint] {
    let calls = ([function] + overriddenMethods(of: function)).flatMap(callGraph.calls(to:))
    return calls.filter { call in
      let isCallOfSuper = overriddenMethods(of: call.function).contains {
        $0.name == function.name
      }
      return !isCallOfSuper && !call.function.file.isTest
    }
  }

  private func overriddenMethods(of method: Function) -> [Function] {
    guard method.kind == .method, let owner = method.owner,
      method.file.isObjectiveC || method.fact.traits.contains(.override)
    else { return [] }
    let superclasses = owner.lineage.dropFirst().filter { $0.kind == .class }
    let namesakes = superclasses.flatMap { $0.members[method.name]?.functions ?? [] }
    return namesakes.filter { $0.parameters.map(\.label) == method.parameters.map(\.label) }
  }

  /// Whether the known calls of a function cannot be proved to be all its calls.
  func mayHaveOtherCallers(_ function: Function) -> Bool {
    !function.fact.traits.isDisjoint(with: [.public, .override])
      || callGraph.hasUnresolvedCall(named: function.name)
  }

  /// Whether there is a sign of more calls than ``calls(reaching:)`` gives.
  private func mayBeCalledUnseen(_ function: Function) -> Bool {
    let original = overriddenMethods(of: function).last ?? function
    let traits = original.fact.traits
    // A framework calls what overrides its methods, and so does a nib its actions.
    if !traits.isDisjoint(with: [.override, .action]) { return true }
    // In a whole app, a method is public only for the app's other modules.
    if traits.contains(.public), !isWholeApp { return true }
    let isPrivate =
      original.file.isObjectiveC ? !original.isDeclaredInHeader : traits.contains(.private)
    return isPrivate
      ? callGraph.hasUnresolvedOwnCall(to: function)
      : callGraph.hasUnresolvedCall(named: function.name)
  }
}
