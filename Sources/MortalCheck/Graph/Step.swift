/// One reference in a chain of ownership, as the source spells it.
struct Step {
  enum Kind {
    case property(Property)
    /// An element of a collection.
    case element
    /// The payload of this case of an enum.
    case payload(Function)
    /// A closure's capture of a variable. Only a local function has a `closure` name.
    ///
    /// The variable is only passed on if its sole use is in an inner closure's `[weak …]`.
    case capture(Name, closure: Name, isOnlyPassedOn: Bool)
    /// A method that is used as a closure, and so holds its receiver.
    case boundMethod(Function)
    /// The box in which closures share a `var`.
    case variable(Name)
    /// A strong property of a framework's class.
    case frameworkField(Name, FrameworkField)
    /// A property wrapper, as its enclosing instance stores it.
    case wrapper
    /// A view that its controller or its list retains as a subview.
    case viewHierarchy
    /// The way back from an object's weak delegate, which most likely owns the object.
    case ownership
    /// A reference that a framework's call makes.
    case framework(FrameworkRow)
    /// A subscription's hold on its closures. `source` is the property that has the publisher.
    case subscription(FrameworkRow, StreamDuration, source: Property?)
    case registration(Registration)
    /// A strong variable that stays alive through an endless loop.
    case loopVariable(Name)
  }

  var kind: Kind
  /// The holder's type, if it is known and the holder is no closure.
  var holder: TypeEntity?
  var point: ProgramPoint
  /// Whether the function only read this reference, and did not make it.
  var isRead = false
  /// Whether a protocol was taken for the types that adopt it.
  var isInferred = false
  /// Whether no code shows this reference, and only the types make it likely.
  var isAssumed = false
  /// For a capture, whether it has the strength of a variable outside the closure, and is in no
  /// capture list.
  var isInherited = false
  /// For an element, whether it is stored under a key, and so may take the place of another.
  var isKeyed = false
  /// For a reference that a framework makes, the type of the held object.
  var heldType: TypeEntity?
  /// For a reference that a framework makes, the property that the held object was read from.
  var heldProperty: Property?
  /// The same if that is a framework's property, as in `addSubview(child.view)`.
  var heldField: Name?
  /// For a message handler, the name that it is added under, if that is known.
  var key: Name?

  var property: Property? {
    if case .property(let property) = kind { property } else { nil }
  }

  var frameworkRow: FrameworkRow? {
    if case .framework(let row) = kind { row } else { nil }
  }

  var frameworkField: FrameworkField? {
    if case .frameworkField(_, let field) = kind { field } else { nil }
  }

  var isElement: Bool {
    if case .element = kind { true } else { false }
  }

  var isVariable: Bool {
    if case .variable = kind { true } else { false }
  }

  var registration: Registration? {
    if case .registration(let registration) = kind { registration } else { nil }
  }

  var isSubscription: Bool {
    if case .subscription = kind { true } else { false }
  }

  /// Whether the holder is a closure.
  var isClosure: Bool {
    switch kind {
    case .capture, .boundMethod, .loopVariable: true
    default: false
    }
  }
}
