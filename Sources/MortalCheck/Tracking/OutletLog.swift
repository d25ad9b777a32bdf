/// Something that code does with an outlet.
struct OutletUse {
  enum Kind {
    /// It is read in a way that traps on `nil`, or that passes `nil` on.
    case read
    /// It is read with `?.`.
    case chained
    /// It is tested for `nil`.
    case checked
    case assigned
    /// Its object is given to a call, which may retain it.
    case passed
    /// Its object is stored in another property.
    case stored
    /// Its view or constraint is taken out of the view hierarchy.
    case detached
    /// Its view or constraint is put into the view hierarchy.
    case attached
    /// Its constraint is made active or inactive, depending on a condition.
    case toggled
  }

  let kind: Kind
  let point: ProgramPoint
}

/// One of ``NibCalls/legacyLoads``.
struct LegacyNibLoad {
  let call: Name
  /// The nib's name, or ``Name/none`` if it is no string literal.
  let nib: Name
  let point: ProgramPoint
}

/// What the whole project's code does with outlets and nibs.
final class OutletLog {
  var uses: [Property: [OutletUse]] = [:]
  /// The names of properties that are assigned through a protocol or a receiver of unknown type.
  var unresolvedStores: Set<Name> = []
  /// The controllers whose `view` is assigned.
  var typesWithAssignedView: Set<TypeEntity> = []
  /// The classes that load a nib as its owner, and then drop its top-level objects.
  var ownersThatDropObjects: Set<TypeEntity> = []
  /// The classes whose code gives a control another action, or replaces a bar's items.
  var typesThatRewireActions: Set<TypeEntity> = []
  var legacyLoads: [LegacyNibLoad] = []
  /// The calls that release an object by hand.
  var manualReleases: [ProgramPoint] = []

  /// Where an outlet is used in any of some ways.
  func points(where outlet: Property, is kinds: OutletUse.Kind...) -> [ProgramPoint] {
    uses[outlet, default: []].filter { kinds.contains($0.kind) }.map(\.point)
  }
}
