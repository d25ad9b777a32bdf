/// What the project's code does with its properties, types and methods, wherever it does it.
struct Usage {
  /// A call or an assignment that may make something let go.
  struct Release {
    /// The method that was called, or ``Usage/clearing``.
    let verb: Name
    let moment: Moment
    /// The property that its receiver or first argument came from, if that is known.
    var property: Property?
    /// The name of that property or variable, even if it is not known whose it is.
    var name = Name.none
    var type: TypeEntity?
  }

  /// A store that may take the place of an earlier one.
  struct Replacement {
    let moment: Moment
    /// The properties that lead from the receiver to the object whose property is set.
    let path: [Name]
  }

  struct Construction {
    let moment: Moment
    /// The property that the new object was put straight into.
    var property: Property?
  }

  struct OutletUse {
    enum Kind {
      /// In a way that traps if it is `nil`, or passes it on.
      case read
      case chained, checked, assigned
      /// Given to a call, which may keep it.
      case handedOver
      /// Put in another property.
      case stored
      case takenOut, putBack
      /// A constraint is made active or not, by some condition.
      case toggled
    }

    let kind: Kind
    let moment: Moment
  }

  struct NibLoad {
    let call: Name
    let nib: Name
    let moment: Moment
  }

  /// The verb for setting something to `nil`, or emptying it.
  static let clearing = Name("= nil")
  /// The verb for ending a subject.
  static let completing = Name("send(completion:)")

  var releases: [Release] = []
  var replacements: [Property: [Replacement]] = [:]
  /// In how many places each property is given a value, its initial one included.
  var storeCounts: [Property: Int] = [:]
  var constructions: [TypeEntity: [Construction]] = [:]
  var outletUses: [Property: [OutletUse]] = [:]
  var legacyNibLoads: [NibLoad] = []
  /// The methods that are called on receivers of unknown types, or through protocols.
  var unresolvedCalls: Set<Name> = []
  /// The properties that are set on such receivers.
  var unresolvedStores: Set<Name> = []
  /// The controllers that set their own `view`.
  var viewSetters: Set<TypeEntity> = []
  /// The classes that load a nib as its owner, and drop the top-level objects that they get.
  var carelessOwners: Set<TypeEntity> = []
  /// The functions that release an object by hand.
  var manualReleases: [Moment] = []
}
