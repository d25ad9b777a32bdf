import MortalGraph
import MortalReport

/// One link as a person wrote it: a property of an object, or a capture of a closure.
struct WrittenLink {
  enum Holder {
    case object(NodeType)
    case closure(ClosureDescription)
    case root(MortalHeap.Holder, SourceLocation?)
  }

  var holder: Holder
  /// The captured variable that the path starts from, if its name is known.
  var variable: String?
  var place = Place()
  var isGuessed = false
  /// What the link leads to, unless that is a closure.
  var target: NodeType?
  /// How many blocks the compiler put between the holder and the target.
  var carriers = 0

  var path: String { place.path }

  var closure: ClosureDescription? {
    if case .closure(let closure) = holder { closure } else { nil }
  }

  var holderName: String {
    switch holder {
    case .object(let type): type.name
    case .closure(let closure): closure.title
    case .root(let root, _): root.title
    }
  }

  var shortHolderName: String {
    switch holder {
    case .object(let type): type.shortName
    case .closure: holderName
    case .root(let root, _): root.shortTitle
    }
  }

  var isUsers: Bool {
    switch holder {
    case .object(let type): type.isUserClass
    case .closure(let closure): !closure.isToolchain
    case .root: false
    }
  }

  /// The names in the path, as in `state.handlers`.
  var names: String {
    path.split { ".[…]".contains($0) }.joined(separator: ".")
  }

  /// What identifies the link in every build. The names of captures and bound methods do not.
  var identity: String {
    if case .root(let root, _) = holder { return root.identity }
    return closure.map { ClosureDescription(function: $0.function).title }
      ?? "\(holderName) \(names)"
  }

  var reported: ChainLink {
    let via: String
    let phrase: String
    if closure != nil {
      via = variable.map { names.isEmpty ? $0 : "\($0).\(names)" } ?? "capture"
      phrase = "captures " + (variable.map { $0 + path } ?? unnamedCapture)
    } else {
      via = names
      phrase = path.isEmpty ? "holds" : path
    }
    var link = ChainLink(
      holder: holderName, shortHolder: shortHolderName, via: via, phrase: phrase,
      location: closure?.location, isGuessed: isGuessed)
    // No type describes a root's words, so saying that they are guessed would tell nothing.
    if case .root(_, let location) = holder { (link.location, link.isGuessed) = (location, false) }
    return link
  }

  private var unnamedCapture: String {
    let subject = target.map { "the \($0.shortName)" } ?? "a closure"
    return path.isEmpty ? subject : "a value that holds \(subject) in \(path)"
  }
}
