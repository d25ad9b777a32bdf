/// Finds out whether a snapshot will load, where only the model's own code can tell.
///
/// A `Codable` type may not read what it writes, and the members of a set may be equal once they
/// are loaded. Such a value is loaded by itself if it holds no object. Otherwise the whole model is.
struct TrialLoad {
  private struct Check {
    let value: Snapshot.Value
    let type: Any.Type
    /// The value in the model that an error is about.
    let subject: Snapshot.Value
    let place: (node: Int, field: Field)?
  }

  private struct Leaf: Hashable {
    let type: ObjectIdentifier
    let digest: UInt64
  }

  var needsWholeModel = false
  private var checks: [Check] = []
  /// The numbers and strings that are in `checks`. A model may have one case a million times.
  private var leaves = Set<Leaf>()

  /// Asks for a value that holds no object to be loaded.
  mutating func add(
    _ value: Snapshot.Value, as type: Any.Type, at place: (Int, Field)?,
    partOf subject: Snapshot.Value? = nil
  ) {
    guard !needsWholeModel, isNew(value, as: type) else { return }
    checks.append(Check(value: value, type: type, subject: subject ?? value, place: place))
  }

  private mutating func isNew(_ value: Snapshot.Value, as type: Any.Type) -> Bool {
    if case .reference = value { return true }
    return leaves.insert(Leaf(type: ObjectIdentifier(type), digest: value.digest)).inserted
  }

  func run(on snapshot: inout Snapshot, as root: Any.Type, classes: [AnyClass]) throws(ArchiveError)
  {
    guard needsWholeModel || !checks.isEmpty else { return }
    try snapshot.checkCycles()
    do {
      try needsWholeModel ? load(snapshot, as: root, classes: classes) : loadValues(of: snapshot)
    } catch {
      throw error.asReasonNotToSave
    }
  }

  private func load(_ snapshot: Snapshot, as type: Any.Type, classes: [AnyClass])
    throws(ArchiveError)
  {
    let root = try KeyedArchiveWriter.root(of: snapshot)
    try Loader(table: root.table, allowed: classes).loadOnTrial(type, from: root)
  }

  private func loadValues(of snapshot: Snapshot) throws(ArchiveError) {
    var selection = snapshot
    let members = selection.add(members: checks.map(\.value))
    selection.root = .reference(selection.nodes.count)
    selection.nodes.append(Snapshot.Node(shape: .array, members: members))
    let values = try KeyedArchiveWriter.root(of: selection)
    let loader = Loader(table: values.table, allowed: [])
    for (position, (check, value)) in zip(checks, values.elements ?? []).enumerated() {
      do {
        try loader.loadOnTrial(check.type, from: value)
      } catch {
        var error = error
        error.path = String(error.path.trimmingPrefix("[\(position)]").trimmingPrefix("."))
        throw locating(error, of: check, in: snapshot)
      }
    }
  }

  private func locating(_ error: ArchiveError, of check: Check, in snapshot: Snapshot)
    -> ArchiveError
  {
    if case .reference(let node) = check.subject { return snapshot.locating(error, in: node) }
    guard let (node, field) = check.place else { return error }
    return snapshot.locating(error.inside(.key(field.key)), in: node)
  }
}

extension ArchiveError {
  /// The error of a load, as that of the save which would have written the file.
  fileprivate var asReasonNotToSave: ArchiveError {
    let reason = message + ". Nothing was saved, since the file would not load"
    var error = ArchiveError(code == .mismatch ? .unsupported : code, reason)
    error.path = path
    error.underlyingError = underlyingError
    return error
  }
}
