import MortalReport

/// Putting steps into the author's words.
extension Evidence {
  func chain(_ steps: [Step]) -> [ChainLink] {
    var links: [ChainLink] = []
    for step in steps {
      if let link = link(step) {
        links.append(link)
      } else if let last = links.indices.last, !links[last].phrase.hasSuffix("[…]") {
        links[last].phrase += "[…]"
      }
    }
    return links
  }

  /// A cycle is proved if the project's own Swift declares each link.
  func confidence(of steps: [Step]) -> Confidence {
    let isDeclared = steps.allSatisfy { step in
      switch step.kind {
      case .property(let property): !step.isInferred && !property.file.facts.header.isObjectiveC
      case .element, .payload, .capture, .boundMethod, .variable: true
      default: false
      }
    }
    return isDeclared ? .proved : .probable
  }

  func spelling(of name: Name, in step: Step) -> String {
    project.spelling(of: name, in: step.moment.function.file)
  }

  /// A clause that explains why the code's attempt to let go does not help.
  func remark(on vain: [Usage.Release]) -> String {
    let last = vain.first { $0.moment.function.fact.kind == .deinitializer }
    return last.map {
      "; the deinit that would end this (\($0.moment.place.shortText)) can never run"
    } ?? ""
  }

  /// Returns `nil` for an element, which is folded into the link before.
  private func link(_ step: Step) -> ChainLink? {
    let function = project.spelling(of: step.moment.function)
    var (holder, place) = (step.holder.map(project.spelling(of:)) ?? "", step.moment.place)
    var (via, phrase) = ("", String?.none)
    switch step.kind {
    case .element: return nil
    case .property(let property):
      (via, place) = (project.spelling(of: property), property.place)
      if holder.isEmpty { holder = property.owner.map(project.spelling(of:)) ?? "a global" }
    case .payload(let enumCase): via = project.spelling(of: enumCase.name, in: enumCase.file)
    case .capture(let name, let closure, let isOnlyPassedOn):
      holder =
        (closure == .none ? "closure" : spelling(of: closure, in: step) + "()") + " in \(function)"
      via = spelling(of: name, in: step)
      phrase = "captures \(via)" + (isOnlyPassedOn ? ", to pass it to an inner [weak \(via)]" : "")
    case .binding(let name):
      (holder, via) = ("closure in \(function)", spelling(of: name, in: step))
      phrase = "holds \(via) strongly all through its loop"
    case .boundMethod(let method):
      (holder, via) = ("\(project.spelling(of: method)) as a closure", "self")
      phrase = "is bound to its object"
    case .variable(let name):
      (holder, via) = ("var \(spelling(of: name, in: step)) in \(function)", "value")
      phrase = "holds"
    case .frameworkField(let name): via = spelling(of: name, in: step)
    case .viewHierarchy:
      via = step.heldProperty.map(project.spelling(of:)) ?? "subviews"
      phrase = step.heldProperty == nil ? "keeps among its views" : "keeps \(via) among its views"
      if holder.isEmpty { holder = "a list view" }
    case .framework(let index):
      let row = analysis.rows[index]
      via = row.via.isEmpty ? row.title : row.via
      phrase = row.via.isEmpty ? "keeps what \(row.title) is given" : "keeps its \(row.via)"
      if holder.isEmpty {
        holder = "the \(row.keeper == .result ? "result" : "receiver") of \(row.title)"
      }
    case .subscription(let index, _, _):
      (holder, via, phrase) = ("subscription", analysis.rows[index].title, "keeps")
    case .registration(let index):
      let registration = analysis.registrations[index]
      via = analysis.rows[registration.row].title
      (holder, phrase) = (registration.service.holder, "keeps, through \(via)")
    }
    // The function sets apart the fingerprints of holders that have no name of their own.
    let isNameless = step.holder == nil && step.property == nil && !holder.hasSuffix(function)
    return ChainLink(
      holder: isNameless ? "\(holder) in \(function)" : holder, shortHolder: holder, via: via,
      phrase: phrase ?? ".\(via)",
      location: place.location, isGuessed: step.isInferred)
  }
}

extension Keeping.Service {
  fileprivate var holder: String {
    switch self {
    case .timer: "a repeating timer"
    case .observer: "an observer"
    case .task: "an endless task"
    case .session: "a URLSession"
    case .laterCall: "pending work"
    }
  }
}
