import MortalProcess

/// Recognises Swift objects by their metadata, and remembers the shape of each type.
struct ShapeCatalog {
  /// What one metadata address has turned out to be.
  enum Entry {
    case notAnObject
    case shape(Int)
    /// The shape also depends on these words of each object, which name types or states.
    case variable(offsets: Range<Int>)
  }

  static let rawType: UInt32 = 0
  static let blockType: UInt32 = 1

  let layouts: LayoutEngine
  /// `nil` if the tasks cannot be read, and are scanned word by word.
  var tasks: TaskRuntime?
  var plans = ScanPlans()
  private(set) var shapes: [ObjectShape] = []
  /// What the program was built without, as far as it has mattered.
  var gaps = Set<BuildGap>()

  private var knownTypes: [NodeType] = [.raw, .block]
  private var contextTypes: [Address: UInt32] = [:]
  private var entries: [Address: Entry] = [:]
  private var variants: [[UInt]: Int?] = [:]
  private var typeIndexes: [NodeType: UInt32] = [:]
  /// A small cache in front of `entries`, whose hashing would cost more than the scan itself.
  private var recent = [(metadata: Address, shape: Int)](repeating: (0, 0), count: 1024)

  var reflection: Reflection { layouts.reflection }

  /// The types met so far. Only the edges that lead to a context tell it apart from a box.
  var types: [NodeType] {
    var types = knownTypes
    for index in plans.labels.compactMap({ $0.closure.flatMap { contextTypes[$0.contextMetadata] } }
    ) {
      types[Int(index)] = NodeType(
        .carrier, "closure context", involvesUser: types[Int(index)].involvesUser)
    }
    return types
  }

  init(reflection: Reflection) { layouts = LayoutEngine(reflection: reflection) }

  /// The position in `shapes` of the object in `bytes`, or `nil` if it is not a Swift object.
  @inline(__always) mutating func shape(of bytes: UnsafeRawBufferPointer, metadata: Address) -> Int?
  {
    let slot = Int(metadata >> 3 & 1023)
    return recent[slot].metadata == metadata
      ? recent[slot].shape : lookUpShape(of: bytes, metadata: metadata, slot: slot)
  }

  private mutating func lookUpShape(of bytes: UnsafeRawBufferPointer, metadata: Address, slot: Int)
    -> Int?
  {
    switch entries[metadata] ?? classify(metadata) {
    case .notAnObject:
      return nil
    case .shape(let shape):
      recent[slot] = (metadata, shape)
      return shape
    case .variable(let offsets):
      let isTask = reflection.kind(ofMetadata: metadata) == .task
      let words =
        isTask
        ? taskState(bytes)
        : stride(from: offsets.lowerBound, to: offsets.upperBound, by: 8).map(bytes.word(at:))
      if let known = variants[[metadata] + words] { return known }
      let shape = variant(of: metadata, words: words).map { add($0) }
      variants[[metadata] + words] = shape
      return shape
    }
  }

  func type(at index: UInt32) -> NodeType { knownTypes[Int(index)] }

  mutating func index(of type: NodeType) -> UInt32 {
    if let known = typeIndexes[type] { return known }
    typeIndexes[type] = UInt32(knownTypes.count)
    knownTypes.append(type)
    return UInt32(knownTypes.count - 1)
  }

  mutating func index(ofContext metadata: Address, involvesUser: Bool) -> UInt32 {
    if let known = contextTypes[metadata] { return known }
    contextTypes[metadata] = UInt32(knownTypes.count)
    knownTypes.append(NodeType(.carrier, "box", involvesUser: involvesUser))
    return UInt32(knownTypes.count - 1)
  }

  /// Takes over the types and the labels of another catalog, and returns their positions here.
  mutating func adopt(_ other: ShapeCatalog) -> (types: [UInt32], labels: [UInt32]) {
    let contexts = Dictionary(uniqueKeysWithValues: other.contextTypes.map { (Int($1), $0) })
    let types = other.knownTypes.enumerated().map { position, type in
      guard position > Self.blockType else { return UInt32(position) }
      return contexts[position].map { index(ofContext: $0, involvesUser: type.involvesUser) }
        ?? index(of: type)
    }
    gaps.formUnion(other.gaps)
    return (types, other.plans.labels.map { plans.index(of: $0) })
  }

  private mutating func add(_ shape: ObjectShape) -> Int {
    shapes.append(shape)
    return shapes.count - 1
  }

  private mutating func classify(_ metadata: Address) -> Entry {
    var entry = Entry.notAnObject
    switch reflection.kind(ofMetadata: metadata) {
    case .class:
      if let record = ClassMetadata(at: metadata, in: reflection) {
        entry = .shape(add(shape(ofClass: record)))
      }
    case .context:
      if let context = ContextMetadata(at: metadata, in: reflection) {
        entry =
          context.bindings.isEmpty
          ? .shape(add(shape(ofContext: context, bindings: [])))
          : .variable(offsets: context.bindings)
      }
    case .genericBox:
      if let start = reflection.memory.integer(UInt32.self, at: metadata, plus: 8),
        let content = reflection.memory.word(at: metadata &+ 16),
        let shape = shape(ofBoxHolding: content, after: start)
      {
        entry = .shape(add(shape))
      }
    case .errorBox: entry = .variable(offsets: 16..<24)
    case .task: entry = .variable(offsets: 0..<0)
    default: break
    }
    entries[metadata] = entry
    return entry
  }

  private mutating func variant(of metadata: Address, words: [UInt]) -> ObjectShape? {
    switch reflection.kind(ofMetadata: metadata) {
    case .errorBox: shape(ofBoxHolding: words[0], after: 32)
    case .task: shape(ofTaskIn: words)
    default:
      ContextMetadata(at: metadata, in: reflection).map { shape(ofContext: $0, bindings: words) }
    }
  }
}
