import MortalReport

/// Turns steps into the links of a report, with the names that the source uses.
///
/// A fingerprint is made from each link's `holder` and `via`, so neither may ever be reworded. The
/// `phrase` is only for people.
struct ChainWriter {
  /// What holds, in one step.
  private enum Holder {
    /// A type, or something whose name has its function in it.
    case named(String)
    /// Something like `a repeating timer`. Only its function tells it from others of its kind.
    case anonymous(String)
  }

  let project: Project

  /// An element has no link of its own. It shows as `[…]` after the link to its collection.
  func links(_ steps: [Step]) -> [ChainLink] {
    var links: [ChainLink] = []
    var showsElement = false
    for step in steps {
      if let link = link(step) {
        links.append(link)
        showsElement = false
      } else if !links.isEmpty, !showsElement {
        links[links.count - 1].phrase += "[…]"
        showsElement = true
      }
    }
    return links
  }

  func link(from type: TypeEntity, via: String, phrase: String, at site: FilePosition?) -> ChainLink
  {
    ChainLink(holder: project.spelling(of: type), via: via, phrase: phrase, at: site?.location)
  }

  /// The link from a property's own type, or from a global variable.
  func link(through property: Property) -> ChainLink {
    let name = project.spelling(of: property)
    return ChainLink(
      holder: ownerName(of: property), via: name, phrase: ".\(name)", at: property.site.location)
  }

  /// As in `Screen.timer`.
  func qualifiedName(of property: Property) -> String {
    let name = project.spelling(of: property)
    return property.owner.map { project.spelling(of: $0) + "." + name } ?? name
  }

  /// The last property among some steps, as in `Connection.onPost`.
  func lastProperty(in steps: [Step]) -> String? {
    let step = steps.last { $0.property != nil || $0.frameworkField != nil && $0.holder != nil }
    return step.flatMap(link).map { "\($0.shortHolder).\($0.via)" }
  }

  private func ownerName(of property: Property) -> String {
    property.owner.map(project.spelling(of:)) ?? "a global"
  }

  private func link(_ step: Step) -> ChainLink? {
    let function = project.spelling(of: step.point.function)
    let type = step.holder.map { Holder.named(project.spelling(of: $0)) }

    func link(_ holder: Holder, via: String, phrase: String? = nil) -> ChainLink {
      let site = step.property?.site ?? step.point.site
      var link: ChainLink
      switch holder {
      case .named(let name):
        link = ChainLink(holder: name, via: via, phrase: phrase ?? ".\(via)", at: site.location)
      case .anonymous(let name):
        link = ChainLink(holder: name, via: via, phrase: phrase ?? ".\(via)", at: site.location)
        link.holder = "\(name) in \(function)"
      }
      link.isGuessed = step.isInferred
      return link
    }

    switch step.kind {
    case .element:
      return nil
    case .property(let property):
      return link(type ?? .named(ownerName(of: property)), via: project.spelling(of: property))
    case .payload(let enumCase):
      return link(type ?? .anonymous("an enum"), via: project.spelling(of: enumCase.name))
    case .frameworkField(let name, _):
      return link(type ?? .anonymous("an object"), via: project.spelling(of: name))
    case .wrapper:
      let holder = type ?? .anonymous("the enclosing instance")
      return link(holder, via: "wrapper", phrase: "keeps its property wrapper")
    case .capture(let variable, let localFunction, let isOnlyPassedOn):
      let noun = step.point.function.file.closureNoun
      let closure = localFunction == .none ? noun : project.spelling(of: localFunction) + "()"
      let name = project.spelling(of: variable)
      let purpose = isOnlyPassedOn ? ", to pass it to an inner [weak \(name)]" : ""
      let phrase = "captures \(name)\(purpose)"
      return link(.named("\(closure) in \(function)"), via: name, phrase: phrase)
    case .loopVariable(let variable):
      let name = project.spelling(of: variable)
      let phrase = "holds \(name) strongly during its loop"
      return link(.named("closure in \(function)"), via: name, phrase: phrase)
    case .boundMethod(let method):
      let holder = "\(project.spelling(of: method)) as a closure"
      return link(.anonymous(holder), via: "self", phrase: "is bound to its object")
    case .variable(let variable):
      let holder = "var \(project.spelling(of: variable)) in \(function)"
      return link(.named(holder), via: "value", phrase: "holds")
    case .viewHierarchy:
      let holder = type ?? .anonymous("a list view")
      guard let outlet = step.heldProperty.map(project.spelling(of:)) else {
        return link(holder, via: "subviews", phrase: "keeps among its views")
      }
      return link(holder, via: outlet, phrase: "keeps \(outlet) among its views")
    case .ownership:
      return link(type ?? .anonymous("the delegate"), via: "parts", phrase: "is assumed to own")
    case .framework(let row):
      let role = row.holder == .result ? "result" : "receiver"
      let holder = type ?? .anonymous("the \(role) of \(row.title)")
      guard let via = row.via else {
        return link(holder, via: row.title, phrase: "keeps what \(row.title) is given")
      }
      return link(holder, via: via, phrase: "keeps its \(via)")
    case .subscription(let row, _, _):
      let holder: Holder = type == nil ? .anonymous("subscription") : .named("subscription")
      return link(holder, via: row.title, phrase: "keeps")
    case .registration(let registration):
      let call = registration.row.title
      let holder = Self.holderName(of: registration)
      return link(.anonymous(holder), via: call, phrase: "keeps, through \(call)")
    }
  }

  private static func holderName(of registration: Registration) -> String {
    switch registration.service {
    case .timer: "a repeating timer"
    case .observer: "an observer"
    case .task: registration.loop?.hasJump == true ? "a looping task" : "an endless task"
    case .session: "a URLSession"
    case .laterCall: "pending work"
    }
  }
}

extension ChainLink {
  /// Creates a link whose holder has no shorter name.
  init(holder: String, via: String, phrase: String, at location: SourceLocation?) {
    self.init(holder: holder, shortHolder: holder, via: via, phrase: phrase, location: location)
  }
}

extension FilePosition {
  var location: SourceLocation {
    SourceLocation(file: file.path, line: Int(position.line), column: Int(position.column))
  }
}

extension SourceFile {
  /// What its language calls a closure and a deinitialiser.
  var closureNoun: String { isObjectiveC ? "block" : "closure" }
  var deinitNoun: String { isObjectiveC ? "dealloc" : "deinit" }
}

extension TypeEntity {
  var isInObjectiveC: Bool { declaration?.file.isObjectiveC == true }
}

extension ProgramPoint {
  var location: SourceLocation { site.location }

  /// As in `Screen.swift:12`.
  var shortText: String { location.shortText }
}

extension [Release] {
  /// The first of the releases that is in a `deinit`.
  var inDeinit: Release? { first { $0.point.function.kind == .deinitializer } }

  /// A clause for a finding's statement that says why a `deinit` does not help. It may be empty.
  var remark: String {
    guard let release = inDeinit else { return "" }
    let noun = release.point.function.file.deinitNoun
    return "; the \(noun) that would end the leak (\(release.point.shortText)) can never run"
  }
}
