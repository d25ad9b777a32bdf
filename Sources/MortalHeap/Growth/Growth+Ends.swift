import MortalHeapGraph
import MortalSystem

/// Where the chain of a cause ends.
extension Growth {
  /// The route that a cause's chain should end at: the thing that became more, as its user knows
  /// it.
  func end(of cause: Cause) -> Int {
    // What a collection's closures have captured is not what is wrong with the collection.
    let stopsAtClosures = look.type(of: cause.head).isCollection
    let more = cause.members.filter {
      gains[$0].count > 0 && isUnder(cause.head, $0, pastClosures: !stopsAtClosures)
    }
    let above = Array(sequence(first: cause.head) { routes[$0].parent })
    let classes = more.filter { look.type(of: $0).isUserClass }
    // A singleton that was made meanwhile is not what grew.
    let users = classes.filter { gains[$0].count > 1 } + classes
    // A global's own module is the one that its author knows.
    let module = above.last.flatMap { look.type(of: $0).root?.module }
    if let own = users.first(where: { look.type(of: $0).module == module }) ?? users.first {
      return own
    }
    if let child = more.first(where: { look.type(of: $0).mark == .finishedChild }) { return child }

    let isUsers = above.contains {
      look.type(of: $0).isUserClass || look.type(of: $0).root?.kind == .task
    }
    let passesDependency = above.contains { look.type(of: $0).isDependencyClass }
    if passesDependency, !isUsers { return bulk(of: cause) }
    return more.first {
      routes[$0].parent == cause.head && look.label(to: $0)?.field.isBareElement == true
    } ?? cause.head
  }

  private func isUnder(_ head: Int, _ route: Int, pastClosures: Bool) -> Bool {
    for step in sequence(first: route, next: { routes[$0].parent }) {
      if step == head { return true }
      if !pastClosures, look.label(to: step)?.closure != nil { return false }
    }
    return false
  }

  /// The deepest object under which two thirds of a cause's bytes lie. In a dependency, only that
  /// tells what is going on.
  private func bulk(of cause: Cause) -> Int {
    var bytesUnder: [Int: Int] = [:]
    for member in cause.members {
      for route in sequence(first: member, next: { $0 == cause.head ? nil : routes[$0].parent }) {
        bytesUnder[route, default: 0] += gains[member].bytes
      }
    }
    let total = bytes(of: cause)
    let heavy = bytesUnder.filter {
      3 * $0.value >= 2 * total && look.type(of: $0.key).kind.isSwiftObject
    }
    return heavy.keys.max() ?? cause.head
  }
}
