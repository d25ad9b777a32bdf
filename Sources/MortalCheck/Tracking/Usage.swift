/// What the project's code does with its functions, properties and classes, beside making
/// references.
final class Usage {
  let calls = CallGraph()
  let releases = ReleaseLog()
  let outlets = OutletLog()
  let work = WorkLog()
  /// Where the instances of each class or struct are made.
  var constructions: [TypeEntity: [Construction]] = [:]
}
