import MortalHeap
import MortalSystem

/// Objects of one type, tracked on one line, that outlived their time.
package struct Survivor: Sendable {
  /// How many different chains are shown for one kind of object.
  private static let chainsShown = 3

  let objects: [TrackedObject]

  private var explanations: [Explanation] = []

  init(_ objects: [TrackedObject], explainedBy answer: HeapAnswer) {
    self.objects = objects
    for explanation in objects.compactMap({ answer.explanations[$0.id] })
    where !explanations.contains(explanation) { explanations.append(explanation) }
    if explanations.isEmpty {
      explanations = [
        Explanation(missingBecause: "the objects that were looked at have since gone")
      ]
    }
  }

  package var site: Site { objects[0].site }
  var typeName: String { "\(objects[0].type)" }

  /// What keeps the objects, where the heap could tell.
  package var causes: Set<Survival.Cause> { Set(explanations.compactMap(\.cause)) }

  package var message: String {
    let first = objects[0]
    let count = objects.count > 1 ? "\(objects.count.grouped) × " : ""
    let owner = first.ownerType.map { ", which \($0) owned," } ?? ""
    let was = objects.count > 1 ? "were" : "was"
    let it = objects.count > 1 ? "them" : "it"
    let keeper = explanations[0].cause.map { ": \(Self.name(of: $0)) keeps \(it)" } ?? ""
    let subject = (count + typeName + owner).asPlainText
    var lines = ["\(subject) \(was) not freed within \(first.wait.spelled)" + keeper]
    lines += explanations.prefix(Self.chainsShown).map(\.lines).joined(separator: ["   and also:"])
    if first.ownerType != nil, [nil, .global, .test, .thread].contains(explanations[0].cause) {
      lines.append("   If it is shared on purpose, name it in whatItOwns(except:).")
    }
    return lines.joined(separator: "\n")
  }

  private static func name(of cause: Survival.Cause) -> String {
    switch cause {
    case .cycle: "a cycle"
    case .global: "a global"
    case .task: "a task"
    case .timer: "a timer"
    case .dispatchSource: "Dispatch"
    case .observer: "an observer"
    case .thread: "code that is running"
    case .queuedWork: "work that has yet to run"
    case .test: "the test itself"
    case .lost: "a reference that nothing will release"
    }
  }
}
