/// How to scan every object of one type.
struct ObjectShape {
  /// The elements of a collection.
  struct Elements {
    var stride: Int
    var plan: ScanPlans.Plan
    /// If the elements hold no references, the label under which their words are scanned instead.
    var plainLabel: UInt32?
  }

  /// What follows the fixed part.
  enum Tail {
    /// Nothing, unless the block is much larger than the fixed part.
    case slack
    /// Words of unknown meaning, up to the end of the block.
    case words(start: Int, label: UInt32)
    case array(start: Int, Elements)
    case hashTable(keys: Elements, values: Elements?)
    case string
    /// What is left of a finished task's frames, which own nothing.
    case ignored
  }

  /// Where a class of a library says how full it is.
  enum Length {
    case deque(stride: Int)
    /// The offsets of a pointer to its bytes, and of their number.
    case buffer(pointer: Int, length: Int)
  }

  /// Its position in the graph's types.
  var type: UInt32
  var size: Int
  var plan: ScanPlans.Plan
  var tail = Tail.slack
  var length: Length?
  /// Whether it is an unfinished task, which the runtime may use at any time.
  var isUnfinishedTask = false
  /// Whether all that is ever wanted from such an object is read when it is scanned.
  var isSelfContained = false
  /// Whether its type did not say where all of its references are.
  var isPartlyGuessed = false
}
