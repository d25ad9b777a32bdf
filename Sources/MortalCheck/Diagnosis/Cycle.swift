import MortalReport

/// A loop of strong references that nothing breaks.
struct Cycle {
  /// The last step is the one to change.
  let steps: [Step]
  /// The releases that would break it, but that never get to run.
  let unreachableReleases: [Release]
  let doubt: Doubt?
  /// The other loops through the same closure or the same back reference.
  var variants: [Cycle] = []

  var blamed: Step { steps[steps.count - 1] }

  /// The rule that a framework row on the loop asks for, in place of the usual rules.
  var rule: Rule? { steps.lazy.compactMap { $0.frameworkRow?.rule }.first }

  /// Whether a closure is to blame. `assign(to:on:)` makes a closure that the source does not show.
  var blamesClosure: Bool { blamed.isClosure || blamed.isSubscription }

  /// The variable that the blamed closure captures.
  var capturedName: Name? {
    if case .capture(let name, _, _) = blamed.kind { name } else { nil }
  }

  /// One loop for each capture of the blamed closure that has to change, with `self` first.
  var loopsByCapture: [Cycle] {
    var names: Set<Name?> = []
    let loops = ([self] + variants).filter {
      (doubt != nil || $0.doubt == nil) && names.insert($0.capturedName).inserted
    }
    let ofReceiver = loops.filter { $0.capturedName == .receiver }
    return ofReceiver + loops.filter { $0.capturedName != .receiver }
  }

  /// A cycle is proved if the project's own Swift declares every link.
  var confidence: Confidence {
    let isDeclared = steps.allSatisfy { step in
      guard !step.isInferred, !step.point.function.file.isObjectiveC else { return false }
      switch step.kind {
      case .property(let property): return property.isStored && !property.file.isObjectiveC
      case .element, .payload, .capture, .boundMethod, .variable: return true
      default: return false
      }
    }
    return isDeclared ? .proved : .probable
  }
}
