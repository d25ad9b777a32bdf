/// What calling a function does to the ownership of its receiver, its arguments and its result.
struct Summary {
  struct Path: Equatable {
    var root: OwnershipGraph.Root
    var fields: [Name] = []
  }

  /// After the call, one object keeps another.
  struct Effect {
    let holder, held: Path
    let steps: Range<Int>
    let isStrong: Bool
    let condition: Condition
  }

  /// It clears, empties or stops its receiver or an argument.
  struct Release: Hashable {
    let verb: Name
    let root: OwnershipGraph.Root
  }

  /// It puts an argument in a property.
  struct Setting: Hashable {
    let property: Property
    let parameter: Int
  }

  var effects: [Effect] = []
  var resultType = ValueType()
  var resultFlow = Flow.unknown
  /// What it returns, if that is always an object that the caller can reach anyway.
  var resultPath: Path?
  /// The loop in which it holds its receiver for good.
  var loop: Registration.Loop?
  var releases: Set<Release> = []
  var settings: Set<Setting> = []
  /// The links between the nodes of a list or a tree that it changes.
  var relinked: Set<Property> = []
}
