/// Everything that the check needs from one source file, in a form that both languages share.
///
/// Facts depend on the file's bytes alone. They refer to each other by their indices in these
/// arrays.
struct FileFacts: Sendable {
  struct Header: BitwiseCopyable, Sendable {
    var lines: Int32 = 0
    var isObjectiveC = false
    var importsTestFramework = false
    /// Whether this is Objective-C that sends `release` or `autorelease`.
    var countsReferencesByHand = false
    var damage: Damage?
  }

  /// Why the facts may be incomplete.
  enum Damage: BitwiseCopyable, Sendable {
    case syntax(line: Int32)
    /// Swift source that is not well-formed UTF-8.
    case encoding
    /// The file is UTF-16, or is no text at all, and was not parsed.
    case zeroBytes
    case nesting(line: Int32)
  }

  var header = Header()
  var types: [TypeFact] = []
  var properties: [PropertyFact] = []
  var functions: [FunctionFact] = []
  var parameters: [ParameterFact] = []
  var typeReferences: [TypeReference] = []
  var instructions: [Instruction] = []
  var arguments: [Argument] = []
  var ignoreComments: [IgnoreComment] = []
  /// The short string literals and the enums' cases. Any of them may name a nib or a scene.
  var texts: [Name] = []
  /// The text of each ``Name`` in the file, followed by a zero byte.
  var spellings: [UInt8] = []

  var declaresNothing: Bool { types.isEmpty && functions.allSatisfy { $0.kind == .topLevelCode } }
}

/// A range of indices in one of the arrays of ``FileFacts``. It is half the size of a `Range<Int>`.
struct IndexRange: BitwiseCopyable, Sendable {
  private var start: Int32 = 0
  private var end: Int32 = 0

  init() {}

  init(_ range: Range<Int>) {
    start = Int32(range.lowerBound)
    end = Int32(range.upperBound)
  }

  var range: Range<Int> { Int(start)..<Int(end) }
  var isEmpty: Bool { start == end }
}

extension Array {
  /// Appends an element, and returns its index.
  mutating func appendIndexed(_ element: Element) -> Int32 {
    append(element)
    return Int32(count - 1)
  }

  /// Appends some elements, and returns their indices.
  mutating func appendIndexed(contentsOf elements: [Element]) -> IndexRange {
    let start = count
    append(contentsOf: elements)
    return IndexRange(start..<count)
  }
}
