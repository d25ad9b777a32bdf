import MortalReport

/// The changes that several rules advise, each in the language of the code that has to change.
extension Fix.Change {
  /// Makes weak each capture that closes a loop through the blamed closure.
  static func weakenCaptures(of cycle: Cycle, in project: Project) -> Fix.Change {
    let names = cycle.loopsByCapture.map { project.spelling(of: $0.capturedName ?? .receiver) }
    return captureWeakly(names, at: cycle.blamed.point, place: " in this closure")
  }

  /// Makes weak the last capture on a path.
  static func weakenCapture(in steps: [Step], project: Project) -> Fix.Change {
    let closure = steps.last(where: \.isClosure) ?? steps[0]
    guard case .capture(let name, _, _) = closure.kind else {
      return captureWeakly(["self"], at: closure.point, place: "")
    }
    return captureWeakly([project.spelling(of: name)], at: closure.point, place: "")
  }

  private static func captureWeakly(_ names: [String], at point: ProgramPoint, place: String)
    -> Fix.Change
  {
    let subject = names.joined(separator: ", ")
    guard point.function.file.isObjectiveC else {
      let list = names.map { "weak " + $0 }.joined(separator: ", ")
      return Fix.Change(
        .captureWeakly, subject, at: point.location, advice: "capture [\(list)]\(place)")
    }
    let copies = names.map { "__weak typeof(\($0)) weak\($0.capitalizedFirst) = \($0)" }
    let remark = names.contains("self") ? " (an instance variable uses self too)" : ""
    let advice =
      "declare \(copies.joined(separator: " and ")) before the block, "
      + "and use only the weak \(names.count == 1 ? "copy" : "copies") in the block\(remark)"
    return Fix.Change(.captureWeakly, subject, at: point.location, advice: advice)
  }

  static func declareWeak(_ property: Property, in analysis: Analysis) -> Fix.Change {
    let name = analysis.project.spelling(of: property)
    let isVariable = property.fact.traits.contains(.instanceVariable)
    var advice = "declare \(name) \(isVariable ? "__weak" : "weak")"
    // The compiler refuses `weak` for a protocol that a struct could adopt.
    if let type = analysis.type(of: property).nominal, type.kind == .protocol,
      !type.isInObjectiveC, !type.inherits(anyOf: Language.classBounds),
      type.lineage.allSatisfy({ $0.kind == .protocol })
    {
      advice += " and make its protocol inherit from AnyObject"
    }
    return Fix.Change(.declareWeak, name, at: property.site.location, advice: advice)
  }

  /// - Parameter action: As in `invalidate the timer`.
  static func endWork(_ action: String, at point: ProgramPoint) -> Fix.Change {
    let advice = "\(action) when the work ends, and not in \(point.function.file.deinitNoun)"
    return Fix.Change(.endWork, at: point.location, advice: advice)
  }
}
