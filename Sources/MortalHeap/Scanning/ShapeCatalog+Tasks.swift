import MortalProcess

extension ShapeCatalog {
  private typealias Result = RuntimeLayout.Task.Result

  private enum TaskStatus: UInt {
    case succeeded = 1
    case failed
  }

  /// For a finished task: where its result is recorded, how it ended, and the result's type.
  func taskState(_ task: UnsafeRawBufferPointer) -> [UInt] {
    guard let offset = tasks?.layout.resultOffset(in: task),
      let status = TaskStatus(rawValue: task.word(at: offset + Result.outcome))
    else { return [] }
    return [UInt(offset), status.rawValue, task.word(at: offset + Result.type)]
  }

  /// A finished task owns just its result. An unfinished one has frames that no metadata describes.
  mutating func shape(ofTaskIn state: [UInt]) -> ObjectShape {
    let type = index(of: NodeType(kind: .instance, name: "Swift.Task", shortName: "Task"))
    guard state.count == 3, let result = layouts.layout(ofMetadata: state[2]) else {
      let label = plans.label(.guessed, at: .init())
      return ObjectShape(
        type: type, size: ObjectHeader.size, plan: 0..<0,
        tail: .words(start: ObjectHeader.size, label: label), isRoot: true)
    }
    let record = Int(state[0])
    let part: Part =
      TaskStatus(rawValue: state[1]) == .failed
      ? (
        ValueLayout(words: 1, .reference(.strong)), record + Result.error,
        Place().entering(.fixed("result"))
      )
      : (
        result, (record + Result.value).roundedUp(to: result.alignment),
        Place().entering(.fixed("value"))
      )
    return ObjectShape(
      type: type, size: part.offset + part.layout.size, plan: plans.plan(for: [part]),
      tail: .ignored)
  }
}
