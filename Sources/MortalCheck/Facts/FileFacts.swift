/// All that the check needs of one source file. It depends on the file's bytes alone.
struct FileFacts: Sendable {
  struct Header: BitwiseCopyable, Sendable {
    var lines: Int32 = 0
    var isObjectiveC = false
    var importsTestFramework = false
    /// Objective-C that sends `release` or `autorelease`.
    var countsReferencesByHand = false
    var damage: Damage?
  }

  /// Why the facts may be incomplete.
  enum Damage: BitwiseCopyable, Sendable {
    case syntax(line: Int32)
    case encoding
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
  var silencers: [Silencer] = []
  /// The text of each name, followed by a zero.
  var spellings: [UInt8] = []

  var declaresNothing: Bool { types.isEmpty && functions.allSatisfy { $0.kind == .topLevelCode } }
}

extension Array {
  /// Appends some elements, and says where they are.
  mutating func appendRun(_ elements: [Element]) -> Run {
    defer { append(contentsOf: elements) }
    return Run(count..<count + elements.count)
  }

  /// Appends an element, and says where it is.
  mutating func appendIndexed(_ element: Element) -> Int32 {
    append(element)
    return Int32(count - 1)
  }
}
