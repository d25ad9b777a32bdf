/// Bytes under a tree of names, in which equal paths are one.
package struct FlameTree: Sendable {
  package struct Frame: Sendable {
    package let name: String
    package let location: SourceLocation?
    /// A lower position in `frames`; `nil` at the top.
    package let parent: Int?
    /// How many blocks it stands for, and their own size.
    package var count = 0
    package var bytes = 0
  }

  private struct Key: Hashable {
    let name: String
    let location: SourceLocation?
    let parent: Int?
  }

  package private(set) var frames: [Frame] = []

  private var positions: [Key: Int] = [:]

  package init() {}

  /// The position of a frame, which is added if it is new.
  package mutating func frame(
    named name: String, at location: SourceLocation? = nil, under parent: Int?
  ) -> Int {
    let key = Key(name: name, location: location, parent: parent)
    if let known = positions[key] { return known }
    positions[key] = frames.count
    frames.append(Frame(name: name, location: location, parent: parent))
    return frames.count - 1
  }

  package mutating func add(count: Int, bytes: Int, to frame: Int) {
    frames[frame].count += count
    frames[frame].bytes += bytes
  }

  /// Adds the frames of another tree.
  package mutating func add(_ other: FlameTree) { add(other, times: 1) }

  /// What each frame has gained since an earlier tree. One that has lost has nothing.
  package func growth(since earlier: FlameTree) -> FlameTree {
    var growth = self
    growth.add(earlier, times: -1)
    for position in growth.frames.indices {
      growth.frames[position].count = max(0, growth.frames[position].count)
      growth.frames[position].bytes = max(0, growth.frames[position].bytes)
    }
    return growth
  }

  /// The size of each frame, with all that lies under it.
  var totals: [Int] {
    var totals = frames.map(\.bytes)
    for position in frames.indices.reversed() {
      if let parent = frames[position].parent { totals[parent] += totals[position] }
    }
    return totals
  }

  private mutating func add(_ other: FlameTree, times factor: Int) {
    var own: [Int] = []
    for frame in other.frames {
      own.append(
        self.frame(named: frame.name, at: frame.location, under: frame.parent.map { own[$0] }))
      add(count: factor * frame.count, bytes: factor * frame.bytes, to: own[own.count - 1])
    }
  }
}
