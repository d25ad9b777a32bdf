/// Cells that wait for each other, because a promise follows a future that depends on its own.
///
/// No member can be the first to complete unless something outside the cycle makes it, such as a
/// token or a deadline. The members' outlooks are narrowed to what the outside can bring about.
/// With nothing outside, they all turn immortal.
struct DependencyCycle {
  private let follower: Cell
  private let members: Set<Cell>

  /// Deals with the cycle, if there is one, that `follower` has just closed by following `target`.
  ///
  /// The follower has published its link by now. So if two threads close one cycle, at least one of
  /// them sees all of it.
  /// - Complexity: With no cycle, the lesser of what `target` waits for and what waits for `follower`.
  static func check(_ follower: Cell, following target: Cell) -> Links {
    guard isClosed(by: follower, following: target) else { return Links() }
    let cycle = DependencyCycle(through: follower)
    let due = cycle.narrowMembers()
    if follower.phase.isLive { cycle.watchForChanges() }
    return due
  }

  /// Searches from both ends in turn, and stops when either search is exhausted.
  private static func isClosed(by follower: Cell, following target: Cell) -> Bool {
    guard target !== follower else { return true }
    guard !target.inputs.isEmpty else { return false }
    var downstream = Search(from: follower, along: \.dependents)
    var upstream = Search(from: target, along: \.inputs)
    while let dependent = downstream.next(), let input = upstream.next() {
      if dependent === target || input === follower { return true }
    }
    return false
  }

  private init(through follower: Cell) {
    self.follower = follower
    let downstream = Set(Search(from: follower, along: \.dependents))
    members = downstream.intersection(Search(from: follower, along: \.inputs))
  }

  private func narrowMembers() -> Links {
    var due = Links()
    for (member, outlook) in leastOutlooks() { due.append(contentsOf: member.narrow(to: outlook)) }
    for member in members {
      due.append(contentsOf: member.state.dependency?.noteCycle(through: members) ?? Links())
    }
    return due
  }

  /// The least fixed point: assumes that no member can complete, and admits outcomes until each
  /// member's own rule holds.
  private func leastOutlooks() -> [Cell: Outlook] {
    var outlooks: [Cell: Outlook] = [:]
    for member in members { outlooks[member] = .immortal }
    var worklist = members
    while !worklist.isEmpty {
      var affected = Set<Cell>()
      for member in worklist {
        let assumed = outlooks[member] ?? .immortal
        let admitted = assumed.or(member.forecast { outlooks[$0] ?? $0.outlook })
        guard admitted != assumed else { continue }
        outlooks[member] = admitted
        affected.formUnion(member.dependents.filter(members.contains))
      }
      worklist = affected
    }
    return outlooks
  }

  /// Looks at the cycle again whenever one of its ways out may have closed.
  private func watchForChanges() {
    let reassessment = CoalescedWork()
    for cell in members.union(members.flatMap(\.inputs)) where cell.phase.isLive {
      let link = WatchingLink(on: cell, dependent: nil) { [follower] in
        reassessment.request { DependencyCycle(through: follower).narrowMembers() }
        return Links()
      }
      WorkList.run(cell.add(link))
      follower.cancelWhenSettled(link)
    }
  }
}

/// A depth-first search that takes one edge at a time, and gives the cell at the end of each.
private struct Search: Sequence, IteratorProtocol {
  private let neighbors: (Cell) -> [Cell]
  private var stack: [IndexingIterator<[Cell]>]
  private var visited = Set<Cell>()

  init(from start: Cell, along neighbors: @escaping (Cell) -> [Cell]) {
    self.neighbors = neighbors
    stack = [neighbors(start).makeIterator()]
  }

  mutating func next() -> Cell? {
    while !stack.isEmpty {
      guard let cell = stack[stack.count - 1].next() else {
        stack.removeLast()
        continue
      }
      if visited.insert(cell).inserted { stack.append(neighbors(cell).makeIterator()) }
      return cell
    }
    return nil
  }
}
