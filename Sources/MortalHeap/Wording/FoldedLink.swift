import MortalHeapGraph
import MortalReport

/// One link as a person wrote it: a property of an object, or a capture of a closure.
struct FoldedLink {
  enum Holder {
    case object(NodeType)
    case closure(CodeDescription)
    case root(Root)
  }

  var holder: Holder
  var author: Author
  /// The line of its closure, of its property's declaration, or of its task's `await`.
  var location: SourceLocation?
  var task: TaskDetails?
  /// The class that the holder has inherited the property from, if that is known.
  var declaringSuperclass: String?

  /// The captured variable that the path starts from, if its name is known.
  var variable: String?
  var field = FieldPath()
  var isGuessed = false
  var isGenericCapture = false
  /// What the link leads to, unless that is a closure.
  var target: NodeType?
  /// How many blocks the compiler put between the holder and the target.
  var carriers = 0
  /// Whether nothing else holds the target, which is not the object that the link is stored in.
  var isSoleOwner = false
  /// How often it occurs in a chain that is too long to show whole.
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

  var root: Root? {
    if case .root(let root) = holder { root } else { nil }
  }

  /// Whether it is a property or a capture that the user wrote.
  var isUsers: Bool { author == .user && root == nil }

  /// Whether it is a property that leads to something which a weak reference could point at. A
  /// buffer, or an object of the toolchain's, has no other owner and would be freed at once.
  var canBeWeak: Bool {
    isUsers && leadsToUserObject && target?.isManagedBuffer == false && field.isProperty
  }

  /// Whether a closure has captured an object of the class that it was written in.
  var capturesItsOwnClass: Bool {
    closure?.function?.owner.flatMap { target?.lineage.contains($0) } == true
  }

  /// What identifies the link in every build. The names of captures and bound methods do not.
  var fingerprintKey: String {
    switch holder {
    case .object(let type): "\(type.name) \(field.names)"
    case .closure(let closure): closure.fingerprintKey
    case .root(let root): root.fingerprintKey
    }
  }

  /// The same for all specialisations of a generic type, and for all subclasses of a class.
  var genericKey: String {
    holderType.map { "\(declaringSuperclass ?? $0.genericName) \(field.names)" } ?? fingerprintKey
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
    if canBeWeak { return .property(named: field.names) }
    if leadsToUserObject, field.isProperty { return .part }
    return leadsToUserObject ? .element(ofCollectionNamed: field.names) : Blame(.element)
  }

  // MARK: Words

  var holderName: String {
    switch holder {
    case .object(let type): type.name
    case .closure(let closure): closure.title
    case .root(let root): root.title
    }
  }

  var shortHolderName: String {
    switch holder {
    case .object(let type): type.shortName
    case .closure(let closure): closure.title
    case .root(let root): root.shortTitle
    }
  }

  /// The property that the user's code could assign to, as in `Store.state.handlers`.
  var property: String {
    var names = field.assignableProperty.split(separator: ".")
    // A dependency's struct, such as a locked box, keeps its contents in a class of its own.
    if target?.isDependencyClass == true, names.count > 1,
      names.last?.lowercased().hasSuffix("storage") == true
    {
      names.removeLast()
    }
    return ([shortHolderName[...]] + names).joined(separator: ".")
  }

  var reported: ChainLink {
    var link = ChainLink(
      holder: holderName, shortHolder: shortHolderName, via: field.names,
      phrase: field.isEmpty ? "holds" : field.text, location: location, isGuessed: isGuessed)
    link.repeats = repeats
    link.author = author
    link.module =
      closure?.function?.module ?? holderType.flatMap { $0.kind == .instance ? $0.module : nil }
    link.task = task
    switch holder {
    case .object:
      break
    case .closure:
      link.via = variable.map { field.names.isEmpty ? $0 : "\($0).\(field.names)" } ?? "capture"
      link.phrase = "captures " + (variable.map { $0 + field.text } ?? unnamedCapture)
    case .root:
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
