import MortalReport

/// One row of the table of what frameworks keep: a call, an argument, and who holds on to that.
struct Keeping: Sendable {
  enum Keeper: Sendable, Equatable {
    case receiver
    case result
    /// The other way round: the argument keeps the receiver, as with `store(in:)`.
    case argument
    /// The result keeps it and the closures of the operators before, until the stream ends.
    case subscription
    /// Something outside the program's own objects.
    case system(Service)
  }

  /// The ways in which the system holds an object.
  enum Service: Sendable {
    case timer, observer, task, session
    /// It runs a closure once, some time later.
    case laterCall
  }

  /// The receiver's type, or none for any.
  let type: Name
  /// The method, or the type that an initialiser makes.
  let call: Name
  /// As the row spells those two.
  let title: String
  /// The labels of what is kept. A trailing closure is kept too.
  let labels: [Name]
  let keeper: Keeper
  /// A label that the call must have.
  let required: Name
  /// A method that must be called on its result, where its own name says too little.
  let follower: Name
  /// The calls that make the keeper let go.
  let releasedBy: [Name]
  /// How a chain names the keeper's hold.
  let via: String
  /// The rule for a cycle through this link, if it is not the usual one.
  var rule: Rule?
  /// Why a cycle through this link may be harmless.
  var doubt: String?

  init(
    _ call: String, keeps labels: String, by keeper: Keeper, needs required: String = "",
    before follower: String = "", as via: String? = nil, until releasedBy: String = "",
    rule: Rule? = nil, doubt: String? = nil
  ) {
    let parts = call.split(separator: ".").map(String.init)
    type = parts.count > 1 ? Name(parts[0]) : .none
    (self.call, title) = (Name(parts.last ?? ""), call)
    self.labels = labels.words.map { $0 == "_" ? .none : Name($0) }
    (self.keeper, self.required, self.follower) = (keeper, Name(required), Name(follower))
    self.releasedBy = releasedBy.words.map { Name($0) }
    (self.via, self.rule, self.doubt) = (via ?? "", rule, doubt)
  }
}
