/// Finds the method that a call means when the other language declares it.
///
/// Swift's `add(handler:)` is Objective-C's `addHandler:` or `addWithHandler:`. Swift also leaves
/// out a word that repeats the parameter's type, so `addItem:` is `add(_:)` if it takes an `Item`.
final class SelectorBridge {
  private struct Query: Hashable {
    let type: TypeEntity
    let name: Name
    let isFromObjectiveC: Bool
  }

  private let project: Project
  /// The methods of one type whose names begin like the call's, or the other way round.
  private var candidates: [Query: [Function]] = [:]

  init(project: Project) { self.project = project }

  func method(
    _ name: Name, _ arguments: [some TypedArgument], of type: TypeEntity, isStatic: Bool,
    isFromObjectiveC: Bool
  ) -> Function? {
    for ancestor in type.lineage
    where isFromObjectiveC ? ancestor.hasSwiftPart : ancestor.hasObjectiveCPart {
      let query = Query(type: ancestor, name: name, isFromObjectiveC: isFromObjectiveC)
      let fitting = methods(for: query).filter { method in
        guard method.isStatic == isStatic, method.parameters.count == arguments.count else {
          return false
        }
        return isFromObjectiveC
          ? fits(message: name, arguments, swift: method)
          : fits(call: name, arguments, objectiveC: method)
      }
      if let method = fitting.first { return fitting.count == 1 ? method : nil }
    }
    return nil
  }

  private func methods(for query: Query) -> [Function] {
    if let known = candidates[query] { return known }
    let name = project.spelling(of: query.name).utf8
    let methods = query.type.members.values.flatMap(\.functions).filter { method in
      guard method.kind == .method, method.hasInstructions,
        method.file.isObjectiveC != query.isFromObjectiveC
      else { return false }
      let selector = project.spelling(of: method.fact.selector).utf8
      if selector.starts(with: name) { return true }
      return query.isFromObjectiveC && name.starts(with: project.spelling(of: method.name).utf8)
    }
    candidates[query] = methods
    return methods
  }

  private func keywords(of method: Function) -> [String] {
    let selector = project.spelling(of: method.fact.selector)
    return selector.split(separator: ":", omittingEmptySubsequences: false).map(String.init)
  }

  private func fits(message name: Name, _ arguments: [some TypedArgument], swift method: Function)
    -> Bool
  {
    let sent = ([name] + arguments.dropFirst().map(\.label)).map(project.spelling(of:))
    guard method.fact.selector == .none else { return keywords(of: method).starts(with: sent) }
    let labels = method.parameters.map { project.spelling(of: $0.label) }
    guard let first = labels.first else { return method.name == name }
    return labels.dropFirst() == sent.dropFirst()
      && Self.joins(project.spelling(of: method.name), label: first, into: sent[0], typeName: "")
  }

  private func fits(call name: Name, _ arguments: [some TypedArgument], objectiveC method: Function)
    -> Bool
  {
    let keywords = keywords(of: method)
    let base = project.spelling(of: name)
    guard let first = arguments.first else { return keywords == [base] }
    let laterLabelsFit = zip(arguments, keywords).dropFirst().allSatisfy { argument, keyword in
      argument.isTrailing || keyword.hasPrefix(project.spelling(of: argument.label))
    }
    guard laterLabelsFit else { return false }

    let type = method.parameter(0).type
    if first.isTrailing {
      return project.isFunctionType(type) && keywords[0].hasPrefix(base + "With")
    }
    let typeName = type.isFunction ? "Block" : project.spelling(of: type.name)
    return Self.joins(
      base, label: project.spelling(of: first.label), into: keywords[0], typeName: typeName)
  }

  /// Whether a keyword is a method's name, its first label, and perhaps the end of a type's name.
  private static func joins(_ name: String, label: String, into keyword: String, typeName: String)
    -> Bool
  {
    let starts = [name + label.capitalizedFirst, name + "With" + label.capitalizedFirst]
    return starts.contains {
      keyword.hasPrefix($0) && typeName.hasSuffix(keyword.dropFirst($0.count))
    }
  }
}
