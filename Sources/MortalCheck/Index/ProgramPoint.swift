/// A line and a column in a file of the project.
struct FilePosition: Hashable {
  let file: SourceFile
  let position: Position
}

/// A point in the code of a function.
struct ProgramPoint {
  let function: Function
  var position: Position
  var block: BasicBlock
  /// Whether it is in a closure that runs at some other time than the function.
  let isDeferred: Bool

  var site: FilePosition { FilePosition(file: function.file, position: position) }

  /// A point inside the call that is made here. Its column is made up, only so that it sorts
  /// after this point and before the next.
  var insideCall: ProgramPoint {
    var inside = self
    inside.position.column += 1
    return inside
  }

  /// Whether `other` is at or after this point in the same basic block, and so is sure to follow.
  func leads(to other: ProgramPoint) -> Bool {
    function === other.function && block == other.block && position <= other.position
  }
}
