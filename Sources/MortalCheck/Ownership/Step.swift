/// A point in the running of a function.
struct Moment {
  let function: Function
  let position: Position
  var stretch: Int32
  /// Whether it is in a closure that runs at some other time than the function.
  let isDeferred: Bool

  var place: Place { Place(file: function.file, position: position) }

  /// What comes after a call that is made here has begun.
  var next: Moment {
    let position = Position(line: position.line, column: position.column + 1)
    return Moment(function: function, position: position, stretch: stretch, isDeferred: isDeferred)
  }

  /// Whether `other` is sure to follow, as when a timer is stopped only to be started again.
  func leads(to other: Moment) -> Bool {
    function === other.function && stretch == other.stretch
      && (position.line, position.column) <= (other.position.line, other.position.column)
  }
}

/// One link of a chain of ownership, as the source spells it.
struct Step {
  enum Kind {
    case property(Property)
    case element
    /// The payload of this case of an enum.
    case payload(Function)
    /// The closure's name is that of a local function, or none.
    case capture(Name, closure: Name, isOnlyPassedOn: Bool)
    case boundMethod(Function)
    /// A captured `var`.
    case variable(Name)
    /// A property of a framework's class.
    case frameworkField(Name)
    /// A view that its controller or its list keeps, whatever the code calls it.
    case viewHierarchy
    /// A position in ``Analysis/rows``.
    case framework(row: Int)
    /// The source is the property that its publisher comes from.
    case subscription(row: Int, Flow, source: Property?)
    /// A position in ``Analysis/registrations``.
    case registration(Int)
    /// A strong variable that lives through an endless loop.
    case binding(Name)
  }

  var kind: Kind
  /// The type of what holds, if that is known and is no closure.
  var holder: TypeEntity?
  var moment: Moment
  /// Whether the function only came upon this link, and did not make it.
  var isRead = false
  /// Whether a protocol was taken to be the types that adopt it.
  var isInferred = false
  /// For a link that a framework makes, what it holds and the property which that came from.
  var heldType: TypeEntity?
  var heldProperty: Property?

  var property: Property? { if case .property(let property) = kind { property } else { nil } }

  var isSubscription: Bool { if case .subscription = kind { true } else { false } }

  var isClosure: Bool {
    switch kind {
    case .capture, .boundMethod, .binding: true
    default: false
    }
  }
}

/// A closure or an object that was handed to a timer, an observer, a task or a session.
struct Registration {
  /// A loop that only cancelling, or the end of its sequence, leaves.
  struct Loop {
    let moment: Moment
    let flow: Flow
    /// The property that its sequence comes from.
    let source: Property?
    /// Whether an error from its body would end it.
    let mayThrow: Bool
  }

  let row: Int
  let service: Keeping.Service
  let moment: Moment
  var loop: Loop?
  /// The properties that the timer, the token or the task is stored in.
  var handles: [Property] = []
  /// The collections that a task has put itself in, which cancel what they let go of.
  var bags: [Property] = []
  /// Whether the function that starts a task waits for its end.
  var isAwaited = false
  /// Whether a handle is also returned or passed on, so that any code might stop it.
  var handleEscapes = false
}
