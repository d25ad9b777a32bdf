import MortalGraph
import MortalHeapGraph
import MortalSystem

extension HeapAnalysis {
  /// Lists the unfinished tasks, and the finished ones that a group still has.
  package init(tasksIn snapshot: HeapSnapshot, withAddresses: Bool) {
    let snapshot = snapshot.tellingAuthorsApart()
    let heap = snapshot.graph
    let whole = WholeHeap(heap)
    let finished = FinishedChildren.of(
      whole.retention.roots { $0.kind == .task }, in: whole.retention)
    let keptByFinished = Set(finished.flatMap(\.retained))

    let routes = Routes(whole.tree, in: heap)
    let tasks = routes.indices.filter { heap.root(at: routes[$0].example)?.kind == .task }
    let unfinished = routes.paths(to: tasks, rule: .task).map { path in
      var path = path
      path.retained.removeAll(where: keptByFinished.contains)
      return path
    }
    let asyncLets = unfinished.flatMap { parent in
      let task = heap.root(at: parent.hops.last.map(heap.target(of:)) ?? parent.start)?
        .suspendedTask
      return (task?.asyncLets ?? []).indices.map { position in
        var path = parent
        path.asyncLet = position
        path.retained = []
        return path
      }
    }
    self.init(
      of: unfinished + asyncLets + finished.map { RetainPath(.task, to: $0) }, in: snapshot,
      withAddresses: withAddresses)
  }
}
