import MortalReport

/// One row of the table of what frameworks retain: a call, some arguments, and their new holder.
///
/// This row says that `addSubview(_:)` makes its receiver retain its unlabelled argument, until
/// `removeFromSuperview` is called:
///
///     FrameworkRow("addSubview", keeps: "_", by: .receiver, until: "removeFromSuperview")
final class FrameworkRow: Sendable {
  enum Holder: Sendable, Equatable {
    case receiver
    case result
    /// The other way round: the argument retains the receiver, as with `store(in:)`.
    case argument
    /// The result retains the argument and the earlier operators' closures, until the stream ends.
    case subscription
    /// Something outside the program's own objects.
    case system(Service)

    var isSystem: Bool {
      if case .system = self { true } else { false }
    }
  }

  /// The parts of the system that hold objects.
  enum Service: Sendable {
    case timer, observer, task, session
    /// Something that runs a closure once, some time later.
    case laterCall
  }

  /// The ways in which a call differs from most of its kind.
  struct Quirks: OptionSet, Sendable {
    /// The timer that it makes starts only when it is added to a run loop.
    static let needsScheduling = Quirks(rawValue: 1 << 0)
    /// Cancelling the holder keeps the closure from running, but does not release it.
    static let outlivesCancelling = Quirks(rawValue: 1 << 1)
    /// Its trailing closure is run at once or as a completion handler, and is not kept.
    static let runsTrailingClosure = Quirks(rawValue: 1 << 2)
    /// Its subscription goes on even if the code drops the result. Combine's does not.
    static let lastsUntilDisposed = Quirks(rawValue: 1 << 3)
    /// It returns its receiver, so that calls can be chained.
    static let returnsReceiver = Quirks(rawValue: 1 << 4)
    /// The token that it returns holds the closure too.
    static let tokenKeepsClosure = Quirks(rawValue: 1 << 5)

    let rawValue: UInt8
  }

  /// The receiver's type, or ``Name/none`` for any type.
  let type: Name
  /// The method, or the type that an initialiser makes.
  let call: Name
  /// The type and the call, as the row spells them.
  let title: String
  let holder: Holder
  let requiredLabel: Name?
  let nextCalls: [Name]
  let releasingCalls: [Name]
  let via: String?
  let rule: Rule?
  let doubt: String?
  let quirks: Quirks

  private let keptLabels: [Name]

  /// Creates a row. Fingerprints depend on `call` and `via`, so neither may be respelled.
  ///
  /// - Parameters:
  ///   - call: `Type.method`, `method` for any receiver, or `Type` for an initialiser. A type
  ///     also stands for the subclasses that the project declares, or that ``FrameworkClasses``
  ///     knows.
  ///   - labels: The labels of the retained arguments, separated by spaces. `_` is no label. A
  ///     trailing closure is retained too.
  ///   - holder: What retains them.
  ///   - requiredLabel: A label that the call must have.
  ///   - nextCalls: Methods of which one must be called on the result. That tells a common name
  ///     such as `bind` apart from its namesakes.
  ///   - via: The name of the reference in a chain, such as `subviews`.
  ///   - releasingCalls: The calls that make the holder let go, separated by spaces.
  ///   - rule: The rule that reports a cycle through this reference, in place of the usual rules.
  ///   - doubt: Why a cycle through this reference may be harmless.
  init(
    _ call: String, keeps labels: String, by holder: Holder, needs requiredLabel: Name? = nil,
    before nextCalls: [Name] = [], as via: String? = nil, until releasingCalls: String = "",
    rule: Rule? = nil, doubt: String? = nil, quirks: Quirks = []
  ) {
    let parts = call.split(separator: ".").map { Name(String($0)) }
    self.type = parts.count > 1 ? parts[0] : .none
    self.call = parts.last ?? .none
    self.title = call
    self.keptLabels = labels.words.map { $0 == "_" ? .none : Name($0) }
    self.holder = holder
    self.requiredLabel = requiredLabel
    self.nextCalls = nextCalls
    self.via = via
    self.releasingCalls = releasingCalls.words.map { Name($0) }
    self.rule = rule
    self.doubt = doubt
    self.quirks = quirks
  }

  /// Whether the call retains an argument.
  func keeps(label: Name, isTrailing: Bool) -> Bool {
    isTrailing ? !quirks.contains(.runsTrailingClosure) : keptLabels.contains(label)
  }
}

/// The rows that apply to one project.
struct FrameworkTable: Sendable {
  private let rowsByCall: [Name: [FrameworkRow]]

  /// - Parameter ownRows: The rows of the project's configuration, which are tried first.
  init(ownRows: [FrameworkRow] = []) {
    rowsByCall = Dictionary(grouping: ownRows + FrameworkCalls.rows, by: \.call)
  }

  /// The rows for a method or an initialiser, in the order in which to try them.
  func rows(for call: Name) -> [FrameworkRow] { rowsByCall[call] ?? [] }

  func hasRow(for call: Name) -> Bool { rowsByCall[call] != nil }
}
