/// Builds the graph of every function in a project, and gathers what the rules ask about.
///
/// A function is analysed when its summary is first needed, so a callee usually comes before its
/// caller.
final class Analysis {
  /// How many calls deep a function that has not been analysed yet is followed.
  static let callDepthLimit = 200

  let project: Project
  let frameworks: FrameworkTable
  let selectors: SelectorBridge
  let initializers: InitializerIndex
  let usage = Usage()
  /// The functions whose effects on their callers were too many or too long to pass on in full.
  private(set) var truncatedFunctions: Set<Function> = []
  /// How many calls lay too deep to be followed.
  private(set) var tooDeepCallCount = 0
  private(set) var cyclicSubgraphs: [CyclicSubgraph] = []
  private(set) var referencePaths: [ReferencePath] = []
  private(set) var handovers: [Handover] = []

  /// By the number of each function.
  private var summaries: [Summary?]
  /// By the number of each property.
  private var propertyTypes: [ValueType?]
  /// For each class that has been asked about, its strong properties by their types.
  private var propertiesByType: [TypeEntity: [TypeEntity: Property]] = [:]
  /// The functions that are being analysed, the innermost last.
  private var callStack: [Function] = []
  /// The calls that were met before the callee's summary was complete.
  private var earlyCalls: [(caller: Function, callee: Function)] = []
  private var reanalyzedFunctions: Set<Function> = []

  init(of project: Project, frameworks: FrameworkTable = FrameworkTable()) {
    self.project = project
    self.frameworks = frameworks
    selectors = SelectorBridge(project: project)
    initializers = InitializerIndex(project: project)
    summaries = Array(repeating: nil, count: project.functionCount)
    propertyTypes = Array(repeating: nil, count: project.propertyCount)
    for file in project.files {
      for function in file.functions where summaries[function.number] == nil {
        analyze(function, notingIn: usage)
        reanalyzeEarlyCallers()
      }
    }
  }

  // MARK: Functions

  /// A function that is reached again while it is being analysed counts as doing nothing.
  func summary(of function: Function) -> Summary {
    if let known = summaries[function.number] { return known }
    let isOutOfReach = callStack.count >= Self.callDepthLimit || callStack.contains(function)
    if isOutOfReach, let caller = callStack.last {
      earlyCalls.append((caller, function))
      if callStack.count >= Self.callDepthLimit { tooDeepCallCount += 1 }
      return emptySummary(of: function)
    }
    return analyze(function, notingIn: usage)
  }

  private func emptySummary(of function: Function) -> Summary {
    Summary(resultType: project.resolve(function.fact.result, in: function))
  }

  @discardableResult
  private func analyze(_ function: Function, notingIn usage: Usage) -> Summary {
    var summary = emptySummary(of: function)
    if function.hasInstructions {
      callStack.append(function)
      let context = FunctionContext(function, analysis: self, usage: usage)
      let outcome = Interpreter(context, resultType: summary.resultType).run()
      callStack.removeLast()

      summary = outcome.summary
      if outcome.isTruncated { truncatedFunctions.insert(function) }
      if let subgraph = outcome.graph.cyclicSubgraph() { cyclicSubgraphs.append(subgraph) }
      referencePaths += outcome.graph.referencePaths()
      handovers += outcome.graph.handovers()
    }
    summaries[function.number] = summary
    return summary
  }

  /// Analyses once more the functions that missed the effects of a recursive call.
  ///
  /// For example, `start()` installs a handler, and the handler calls `retry()`, which calls
  /// `start()`. Whichever is analysed first, the other one meets it before it has a summary. This
  /// is done as soon as possible, so that later callers get the whole summary.
  private func reanalyzeEarlyCallers() {
    guard !earlyCalls.isEmpty else { return }
    let calls = earlyCalls
    earlyCalls = calls.filter { summaries[$0.callee.number] == nil }
    for (caller, callee) in calls {
      let hasEffects = summaries[callee.number]?.effects.isEmpty == false
      guard hasEffects, reanalyzedFunctions.insert(caller).inserted else { continue }
      summaries[caller.number] = nil
      // The caller's calls and releases are known already, and must not be counted twice.
      analyze(caller, notingIn: Usage())
    }
  }

  // MARK: Properties

  /// The type that a property declares, or else the type of its initial value.
  func type(of property: Property) -> ValueType {
    if let known = propertyTypes[property.number] { return known }
    var type = project.resolve(property.fact.type, in: property.owner, file: property.file)
    if !property.fact.type.isKnown, let getter = property.getter {
      type = summary(of: getter).resultType
      // The initial value may still be under analysis, and have a type at the next request.
      guard type.isKnown else { return type }
    }
    propertyTypes[property.number] = type
    return type
  }

  /// Whether a property's setter keeps the value as an associated object, as in a category.
  func isAssociated(_ property: Property) -> Bool {
    guard !property.isStored, property.strength == .strong, let setter = property.setter else {
      return false
    }
    let association = Name(FrameworkCalls.association.method)
    let body = setter.file.facts.instructions[setter.fact.body.range]
    // A setter that wraps the value in something else may be making it weak.
    return body.contains { instruction in
      guard case .call(association, let arguments, _) = instruction.operation,
        let value = setter.file.facts.arguments[arguments.range].first?.value,
        case .read(let variable) = body[body.startIndex + Int(value)].operation,
        case .declare(_, let source?, _, _) = body[body.startIndex + Int(variable)].operation,
        case .parameter = body[body.startIndex + Int(source)].operation
      else { return false }
      return true
    }
  }

  /// The strong property in which instances of a class can keep an object of some type.
  func property(of owner: TypeEntity, thatCanKeep type: TypeEntity) -> Property? {
    let properties = propertiesByType[owner] ?? strongProperties(of: owner)
    propertiesByType[owner] = properties
    return type.lineage.lazy.compactMap { properties[$0] }.first
  }

  private func strongProperties(of owner: TypeEntity) -> [TypeEntity: Property] {
    var properties: [TypeEntity: Property] = [:]
    for property in owner.lineage.flatMap(\.storedProperties) {
      guard property.isStored, property.strength == .strong, !property.isStatic,
        let type = type(of: property).entity, !type.isValue, properties[type] == nil
      else { continue }
      // A property of a type such as `NSObject` or `UIView` could have any object.
      if type.kind != .external || type.isList { properties[type] = property }
    }
    return properties
  }

  /// Whether a property has storage of its own, or something else keeps its value for it.
  func isStored(_ property: Property) -> Bool {
    if property.isStored || isAssociated(property) { return true }
    guard property.fact.wrapper != .none else { return false }
    let reference = TypeReference(name: property.fact.wrapper)
    let wrapper = project.resolve(reference, in: property.owner, file: property.file).nominal
    guard let value = wrapper?.property(Language.wrappedValue) else { return false }
    guard let setter = value.setter else { return value.isStored && value.strength == .strong }
    return summary(of: setter).effects.contains {
      $0.isStrong && $0.holder.root == .receiver && $0.held == AccessPath(root: .parameter(0))
    }
  }

  /// Gives a property the type of its initial value, while that value is still under analysis.
  func inferType(of property: Property, as type: ValueType) {
    if propertyTypes[property.number] == nil { propertyTypes[property.number] = type }
  }
}
