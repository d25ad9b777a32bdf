import MortalGraph
import MortalSystem

/// Makes one finding of a dependency's promise that keeps itself, and the task that awaits it.
///
/// The promise is in a cycle and the task is stuck, both because nobody completes the promise. Only
/// the task has a line of the user's, so the cycle becomes part of what the task keeps.
enum AwaitedCycles {
  /// Returns the leaks that remain.
  static func move(from leaks: [Leak], to stuck: inout [RetainPath], in leaked: LeakedGraph)
    -> [Leak]
  {
    let heap = leaked.heap
    func isForeign(_ leak: Leak) -> Bool {
      heap.type(of: leak.example).isDependencyClass && leak.pathToUser.isEmpty
    }
    guard !stuck.isEmpty, leaks.contains(where: isForeign) else { return leaks }
    var pathOfTask: [Node: Int] = [:]
    for (position, path) in stuck.enumerated() {
      for task in path.retained where heap.root(at: task)?.isWaitingTask == true {
        pathOfTask[task] = position
      }
    }

    // The path whose task each group could resume. A group comes after all that it reaches.
    var pathOfGroup = [Int?](repeating: nil, count: leaked.groups.count)
    for group in pathOfGroup.indices {
      let members = leaked.groups.members(of: group)
      let direct = members.lazy.flatMap { heap.targets(of: leaked.heapNode($0)) }.compactMap {
        pathOfTask[$0]
      }.first
      let held = members.flatMap(leaked.links.edges(from:)).map {
        leaked.groups.component(of: leaked.links.target(of: $0))
      }
      pathOfGroup[group] = direct ?? held.compactMap { pathOfGroup[$0] }.first
    }

    var moved: [Int: [Int]] = [:]
    let remaining = leaks.compactMap { leak -> Leak? in
      guard isForeign(leak) else { return leak }
      var leak = leak
      for group in leak.groups {
        if let position = pathOfGroup[group] { moved[position, default: []].append(group) }
      }
      leak.groups.removeAll { pathOfGroup[$0] != nil }
      return leak.groups.isEmpty ? nil : leak
    }
    for (position, groups) in moved {
      let counted = Set(stuck[position].retained)
      stuck[position].retained += leaked.retained(by: groups).filter { !counted.contains($0) }
    }
    return remaining
  }
}
