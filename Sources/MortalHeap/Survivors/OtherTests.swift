import MortalGraph
import MortalHeapGraph
import MortalSystem

/// Finds the words by which one test's task seems to keep an object that another test tracks.
///
/// A frame has slots that were never written, and a new object may get the address that is in one.
/// A task inherits its test's check, which tells whose task it is.
struct OtherTests {
  /// From a task's frames to its closure, and through a box to what that has captured.
  private static let deepestSearch = 3
  private static let widestSearch = 256
  private static let nearestObjects = 32

  private let heap: HeapGraph
  private let isCheck: [Bool]
  private var objectsOfCheck: [Node: Set<Node>] = [:]

  static func staleEdges(to survivors: Set<Node>, in heap: HeapGraph) -> Set<Int> {
    var search = OtherTests(heap: heap, isCheck: heap.types.map(\.isFromOwnChecks))
    let tasks = heap.nodes { $0.root?.suspendedTask != nil }
    let objectsOfTask = tasks.map { search.objects(trackedFor: $0) }
    let claimed = survivors.intersection(objectsOfTask.joined())
    guard !claimed.isEmpty else { return [] }
    return Set(
      zip(tasks, objectsOfTask).flatMap { search.staleEdges(of: $0, tracking: $1, among: claimed) })
  }

  private mutating func objects(trackedFor task: Node) -> Set<Node> {
    var objects = Set<Node>()
    for check in edges(near: task).map(heap.links.target(of:))
    where isCheck[heap.typeIndex(of: check)] {
      objects.formUnion(self.objects(trackedBy: check))
    }
    return objects
  }

  /// - Parameter claimed: The survivors whose checks are known to belong to some task.
  private func staleEdges(of task: Node, tracking own: Set<Node>, among claimed: Set<Node>) -> [Int]
  {
    let edges = edges(near: task)
    // A task that one test began for a singleton may well keep the objects of later tests.
    let isTest = heap.root(at: task)?.suspendedTask?.isTest == true
    guard isTest || edges.map(heap.links.target(of:)).contains(where: own.contains) else {
      return []
    }
    return edges.filter { edge in
      let target = heap.links.target(of: edge)
      guard heap.strength(of: edge) == .guessed, heap.kind(of: target).isSwiftObject else {
        return false
      }
      let kept = objects(near: target)
      return kept.isDisjoint(with: own) && !kept.isDisjoint(with: claimed)
    }
  }

  /// An object, and the first few that it leads to without passing a task.
  private func objects(near start: Node) -> Set<Node> {
    var seen = Set<Node>()
    var waiting: ArraySlice = [start]
    while let node = waiting.popFirst(), seen.count < Self.nearestObjects {
      guard heap.root(at: node) == nil, seen.insert(node).inserted else { continue }
      let edges = heap.links.edges(from: node).prefix(Self.nearestObjects)
      waiting += edges.filter { heap.strength(of: $0).keepsInUse }.map(heap.links.target(of:))
    }
    return seen
  }

  /// The edges of a task, of all its frames, and of the contexts that lie before any object.
  private func edges(near task: Node) -> [Int] {
    var level = [task]
    var next = 0
    while next < min(level.count, Self.widestSearch) {
      level += heap.targets(of: level[next]).filter {
        heap.type(of: $0).role == .frames && !level.contains($0)
      }
      next += 1
    }
    var edges: [Int] = []
    for _ in 0..<Self.deepestSearch {
      let found = level.flatMap { heap.links.edges(from: $0).prefix(Self.widestSearch) }
      edges += found
      let targets = found.filter { heap.strength(of: $0).keepsInUse }.map(heap.links.target(of:))
      level = Array(targets.filter { heap.kind(of: $0) == .carrier }.prefix(Self.widestSearch))
    }
    return edges
  }

  private mutating func objects(trackedBy check: Node) -> Set<Node> {
    if let known = objectsOfCheck[check] { return known }
    var objects = Set<Node>()
    var seen: Set = [check]
    var waiting = [check]
    while let record = waiting.popLast() {
      for edge in heap.links.edges(from: record) {
        let target = heap.links.target(of: edge)
        if heap.strength(of: edge) == .weak { objects.insert(target) }
        if heap.strength(of: edge) == .strong, seen.insert(target).inserted {
          waiting.append(target)
        }
      }
    }
    objectsOfCheck[check] = objects
    return objects
  }
}
