/// A call or an assignment that may end a reference.
struct Release {
  enum Action: Hashable {
    /// Something is set to `nil`, or emptied.
    case clear
    /// A subject is told that its stream has ended.
    case complete
    /// A method such as `invalidate` or `removeAll` is called.
    case call(Name)

    /// Whether it takes elements out of a collection.
    var isRemoval: Bool { isCall(in: Language.removals) }

    /// Whether it may leave other elements in the collection.
    var isPartial: Bool { isRemoval && self != .call(Language.removeAll) }

    func isCall(in names: Set<Name>) -> Bool {
      if case .call(let name) = self { names.contains(name) } else { false }
    }
  }

  let action: Action
  let point: ProgramPoint
  /// The property that it acts on, if that is known.
  var property: Property?
  /// The name of the property or variable that it acts on, even if its owner is not known.
  var name = Name.none
  /// The type of the value that it acts on.
  var type: TypeEntity?
  /// Whether it acts on `self`.
  var isOfReceiver = false
  /// The framework's property that it acts on, as in `view.removeFromSuperview()`.
  var frameworkField: Name?
  /// The name of the message handler that it removes, if that is known.
  var key: Name?
  /// Whether the chain that it is matched with has its handler under another name.
  var hasOtherKey = false
}

/// A store of a new object in a property of `self`, or of one of its parts.
struct Replacement {
  let point: ProgramPoint
  /// The properties that lead from `self` to the object whose property is set.
  let path: [Name]
}

/// The places in the whole project where code lets go of something.
final class ReleaseLog {
  var releases: [Release] = []
  var replacements: [Property: [Replacement]] = [:]
  /// In how many places each property is given a value. Its initial value counts.
  var storeCounts: [Property: Int] = [:]
  /// The properties in which an object keeps something that it has made.
  var partProperties: Set<Property> = []
  /// The properties that are ever given an object which has just been made.
  var propertiesOfNewObjects: Set<Property> = []
  /// The properties that are given such an object outside the tests, and so must be strong.
  var owningProperties: Set<Property> = []
}
