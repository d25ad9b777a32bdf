import MortalNib
import MortalReport

/// The connections of one scene that fail in the same way at the same class.
///
/// A scene that has fallen behind its class often has many, and they make one finding.
struct BrokenConnections {
  let nib: ProjectNib
  let type: TypeEntity
  /// The position of an object of that class.
  let object: Int
  /// What is wrong, in words that fit each of them.
  let fault: String
  private(set) var connections: [Nib.Connection] = []

  /// Each label once, as in `'title', 'icon' and 'badge'`.
  var labels: (text: String, count: Int) {
    var seen: Set<String> = []
    let quoted = connections.map(\.label).filter { seen.insert($0).inserted }.map { "'\($0)'" }
    guard let last = quoted.last, quoted.count > 1 else { return (quoted.joined(), quoted.count) }
    return (quoted.dropLast().joined(separator: ", ") + " and " + last, quoted.count)
  }

  /// Puts a connection in the group of its scene, its class and its fault.
  static func add(
    _ connection: Nib.Connection, at object: Int, of type: TypeEntity, fault: String,
    in nib: ProjectNib, to groups: inout [BrokenConnections]
  ) {
    let index = groups.firstIndex {
      $0.type === type && $0.fault == fault && nib[$0.object].scene == nib[object].scene
    }
    if index == nil {
      groups.append(BrokenConnections(nib: nib, type: type, object: object, fault: fault))
    }
    groups[index ?? groups.count - 1].connections.append(connection)
  }

  /// Joins the findings of the single connections. A baseline must know each of them.
  func finding(
    in evidence: Evidence, each: (Nib.Connection, BrokenConnections, Evidence) -> SourceFinding
  ) -> SourceFinding {
    var joined = each(connections[0], self, evidence)
    for connection in connections.dropFirst() {
      joined.finding.join(each(connection, self, evidence).finding)
    }
    return joined
  }
}
