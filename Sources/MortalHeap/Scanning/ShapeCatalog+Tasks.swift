import MortalProcess

extension ShapeCatalog {
  private enum TaskFlag {
    static let isChild: UInt = 1 << 24
    static let hasResult: UInt = 1 << 25
    static let isInGroup: UInt = 1 << 26
  }

  private enum TaskStatus: UInt {
    case succeeded = 1
    case failed
  }

  /// The size of a task's fixed part, or `nil` for a runtime whose tasks we cannot read.
  static func taskSize(in reflection: Reflection) -> Int? {
    func value(_ name: String) -> Int? {
      reflection.concurrencyVariable(name).flatMap {
        reflection.memory.integer(UInt32.self, at: $0)
      }
    }
    return value("internal_layout_version") == 1 ? value("asyncTaskSize") : nil
  }

  /// For a finished task: where its result is recorded, how it ended, and the result's type.
  func taskState(_ task: UnsafeRawBufferPointer) -> [UInt] {
    let flags = task.word(at: 32)
    guard var offset = taskSize, flags & TaskFlag.hasResult != 0 else { return [] }
    if flags & TaskFlag.isChild != 0 { offset += 16 }
    if flags & TaskFlag.isInGroup != 0 { offset += 8 }
    guard let status = TaskStatus(rawValue: task.word(at: offset)) else { return [] }
    return [UInt(offset), status.rawValue, task.word(at: offset + 8)]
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
        ValueLayout(words: 1, .reference(.strong)), record + 16, Place().entering(.fixed("result"))
      )
      : (result, (record + 24).roundedUp(to: result.alignment), Place().entering(.fixed("value")))
    return ObjectShape(
      type: type, size: part.offset + part.layout.size, plan: plans.plan(for: [part]),
      tail: .ignored)
  }
}

extension Reflection {
  /// The address of one of the variables that the concurrency runtime offers to debuggers.
  func concurrencyVariable(_ name: String) -> Address? {
    let name = "_swift_concurrency_debug_" + name
    let library = images.first { $0.name == "libswift_Concurrency.so" }
    return (library?.export(named: name) ?? images.first?.symbol(named: name)?.range)?.lowerBound
  }
}
