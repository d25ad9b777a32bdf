import MortalHeapGraph
import MortalReport

/// One link as a person wrote it: a property of an object, or a capture of a closure.
struct FoldedLink {
  enum Holder {
    case object(NodeType)
    case closure(CodeDescription)
    case root(Root, SourceLocation?)
  }

  var holder: Holder
  /// The captured variable that the path starts from, if its name is known.
  var variable: String?
  var field = FieldPath()
  var isGuessed = false
  /// What the link leads to, unless that is a closure.
  var target: NodeType?
  /// How many blocks the compiler put between the holder and the target.
  var carriers = 0
  /// How often it occurs in a loop that is too long to show whole.
  var repeats = 1

  var holderType: NodeType? {
    if case .object(let type) = holder { type } else { nil }
  }

  var closure: CodeDescription? {
    if case .closure(let closure) = holder { closure } else { nil }
  }

  var isRawMemory: Bool { holderType?.kind == .raw }
  var leadsToUserObject: Bool { target?.isUserClass == true }
  /// Whether a closure has captured the target itself, and not a value that holds it.
  var isDirect: Bool { field.isEmpty && carriers <= 1 }

  /// Whether the user's code declares the reference.
  var isUsers: Bool {
    switch holder {
    case .object(let type): type.isUserClass
    case .closure(let closure): !closure.isToolchain
    case .root: false
    }
  }

  /// What identifies the link in every build. The names of captures and bound methods do not.
  var fingerprintKey: String {
    switch holder {
    case .object(let type): "\(type.name) \(field.names)"
    case .closure(let closure): closure.fingerprintKey
    case .root(let root, _): root.fingerprintKey
    }
  }

  /// How fit it is to be broken.
  var blame: Blame {
    // An `Unmanaged` reference that was stored by hand is seldom its target's only owner.
    if isRawMemory { return Blame(.backReference) }
    guard isUsers else { return Blame(.foreign) }
    if closure != nil {
      guard target != nil else { return Blame(.captureOfClosure) }
      return Blame(leadsToUserObject ? .captureOfUsersObject : .captureOfForeignObject)
    }
    // An object of the toolchain's has no other owner, so a weak reference to it would be nil.
    guard leadsToUserObject else { return Blame(.element) }
    return field.slot == .other
      ? .element(ofCollectionNamed: field.names) : .property(named: field.names)
  }

  // MARK: Words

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
    case .closure(let closure): closure.title
    case .root(let root, _): root.shortTitle
    }
  }

  /// The property that the user's code could assign to, as in `Store.state.handlers`.
  var property: String { shortHolderName + field.assignableProperty }

  var reported: ChainLink {
    var link = ChainLink(
      holder: holderName, shortHolder: shortHolderName, via: field.names,
      phrase: field.isEmpty ? "holds" : field.text, isGuessed: isGuessed)
    link.repeats = repeats
    switch holder {
    case .object:
      break
    case .closure(let closure):
      link.via = variable.map { field.names.isEmpty ? $0 : "\($0).\(field.names)" } ?? "capture"
      link.phrase = "captures " + (variable.map { $0 + field.text } ?? unnamedCapture)
      link.location = closure.location
    case .root(_, let location):
      link.location = location
      // No type describes a root's words, so saying that they are guessed would tell nothing.
      link.isGuessed = false
    }
    return link
  }

  private var unnamedCapture: String {
    let subject = target.map { "the \($0.shortName)" } ?? "a closure"
    return field.isEmpty ? subject : "a value that holds \(subject) in \(field.text)"
  }
}
