import MortalGraph

/// Runs every function of a project once, on symbols, and gathers what the rules ask about.
final class Analysis {
  /// How many calls deep a function that has not been analysed yet is followed.
  private static let callDepthLimit = 200

  /// The graph of a function in which some objects keep each other.
  struct Tangle {
    let function: Function
    let graph: OwnershipGraph
    let edges: [OwnershipGraph.Edge]
    let result: Node?
  }

  /// A chain from a holder that lasts to an object of the project.
  struct Hold {
    enum Holder {
      case system
      case global(Property)
      /// An object that outlives the function, which alone keeps what the chain leads to.
      case survivor
    }

    let holder: Holder
    let steps: [Step]
    /// If not, the last step is unowned.
    let isStrong: Bool
    let held: TypeEntity
  }

  let project: Project
  /// The table of what frameworks keep, after the project's own rows.
  let rows: [Keeping]
  let rowsByCall: [Name: [Int]]

  /// The row for a closure that only its label marks as being called later.
  var completionRow: Int { rows.count - 1 }

  var steps: [Step] = []
  var registrations: [Registration] = []
  var tangles: [Tangle] = []
  var holds: [Hold] = []
  var usage = Usage()

  /// Whether functions are being run for the second time, so that their calls are known already.
  private(set) var isRepeating = false

  /// The functions that are being analysed, the innermost last.
  private var open: [Function] = []
  /// Calls that were made before the callee's summary was complete.
  private var earlyCalls: [(caller: Function, callee: Function)] = []

  init(of project: Project, keeps: [Keeping]) {
    let rows = keeps + Frameworks.rows
    (self.project, self.rows) = (project, rows)
    rowsByCall = Dictionary(grouping: rows.indices) { rows[$0].call }
    for file in project.files {
      for function in file.functions { _ = summary(of: function) }
    }
    repeatEarlyCallers()
  }

  /// A function that is reached again while it is being analysed counts as doing nothing.
  func summary(of function: Function) -> Summary {
    if let summary = function.summary { return summary }
    let type = project.resolve(function.fact.result, in: function.owner, file: function.file)
    var summary = Summary(resultType: type)
    if let caller = open.last, open.count >= Self.callDepthLimit || open.contains(function) {
      earlyCalls.append((caller, function))
      return summary
    }
    if !function.fact.body.range.isEmpty {
      open.append(function)
      summary = Interpreter(function, resultType: type, analysis: self).run()
      open.removeLast()
    }
    function.summary = summary
    return summary
  }

  /// A handler often calls the method that installs it, which then misses what that handler holds.
  private func repeatEarlyCallers() {
    let firstUsage = usage
    var repeated: Set<Function> = []
    isRepeating = true
    for (caller, callee) in earlyCalls where callee.summary?.effects.isEmpty == false {
      guard repeated.insert(caller).inserted else { continue }
      caller.summary = nil
      _ = summary(of: caller)
    }
    usage = firstUsage
  }

  func type(of property: Property) -> ValueType {
    if let type = property.type { return type }
    var type = project.resolve(property.fact.type, in: property.owner, file: property.file)
    if !property.fact.type.isKnown, let getter = property.getter {
      type = summary(of: getter).resultType
      // Its initial value may be under way, and have a type by the next time.
      if !type.isKnown { return type }
    }
    property.type = type
    return type
  }

  func record(_ chain: some Collection<Step>) -> Range<Int> {
    steps += chain
    return steps.count - chain.count..<steps.count
  }

  func recordAsInferred(_ range: Range<Int>) -> Range<Int> {
    let copy = record(Array(steps[range]))
    if let first = copy.first { steps[first].isInferred = true }
    return copy
  }

  func steps(of edges: [OwnershipGraph.Edge]) -> [Step] { edges.flatMap { steps[$0.steps] } }
}
