import MortalImage
import MortalRuntime
import MortalSystem

/// Recognises Swift objects by their metadata, and remembers the shape of each type.
///
/// The extensions work out a shape for each kind of object, once.
struct ShapeCatalog {
  /// What one metadata address has turned out to be.
  private enum Entry {
    case notAnObject
    case shape(Int)
    // These need a look at each object too.
    case genericContext(ContextMetadata)
    case errorBox
    case task
  }

  /// What, besides its metadata, decides the shape of an object.
  private enum Variant: Hashable {
    case context(metadata: Address, bindings: [UInt])
    case error(type: Address)
    case task(AsyncTask.Outcome?, isInGroup: Bool)
  }

  private static let recentCount: UInt = 1024

  let layouts: LayoutEngine
  /// `nil` if the tasks cannot be read, and are scanned word by word.
  var tasks: TaskRuntime?
  var plans = ScanPlans()
  var types = NodeTypeTable()
  /// What the program was built without, as far as it has mattered.
  var gaps = Set<BuildGap>()
  private(set) var shapes: [ObjectShape] = []

  private var entries: [Address: Entry] = [:]
  private var variants: [Variant: Int?] = [:]
  /// A small cache in front of `entries`, whose hashing would cost more than the scan itself.
  private var recent = [(metadata: Address, shape: Int)](repeating: (0, 0), count: Int(recentCount))

  var reflection: Reflection { layouts.reflection }

  init(reflection: Reflection) { layouts = LayoutEngine(reflection: reflection) }

  /// The position in `shapes` of the object in `bytes`, or `nil` if it is not a Swift object.
  @inline(__always) mutating func shape(of bytes: UnsafeRawBufferPointer, at address: Address)
    -> Int?
  {
    let metadata = bytes.word(at: 0)
    let slot = Int(metadata / 8 % Self.recentCount)
    if recent[slot].metadata == metadata { return recent[slot].shape }
    return lookUpShape(of: bytes, at: address, slot: slot)
  }

  /// Whether all objects with some metadata have the same shape.
  func hasOneShape(_ metadata: Address) -> Bool {
    if case .shape = entries[metadata] { true } else { false }
  }

  /// Takes over the types and the labels of another catalog, and returns their positions here.
  mutating func adopt(_ other: ShapeCatalog) -> (types: [UInt32], labels: [UInt32]) {
    gaps.formUnion(other.gaps)
    return (types.adopt(other.types), other.plans.labels.map { plans.index(of: $0) })
  }

  private mutating func lookUpShape(
    of bytes: UnsafeRawBufferPointer, at address: Address, slot: Int
  ) -> Int? {
    let metadata = bytes.word(at: 0)
    if entries[metadata] == nil { entries[metadata] = classify(metadata) }
    switch entries[metadata] {
    case .notAnObject, nil:
      return nil
    case .shape(let shape):
      recent[slot] = (metadata, shape)
      return shape
    case .genericContext(let context):
      let offsets = stride(
        from: context.bindings.lowerBound, to: context.bindings.upperBound, by: 8)
      let bindings = offsets.map(bytes.word(at:))
      return shape(of: .context(metadata: metadata, bindings: bindings)) {
        $0.shape(ofContext: context, bindings: bindings)
      }
    case .errorBox:
      let type = bytes.word(at: RuntimeLayout.ErrorBox.type)
      return shape(of: .error(type: type)) {
        $0.shape(ofBoxHolding: type, after: RuntimeLayout.ErrorBox.value)
      }
    case .task:
      let task = tasks?.task(bytes, at: address, in: reflection.memory)
      let outcome = task?.outcome
      let isInGroup = task?.isInGroup == true
      return shape(of: .task(outcome, isInGroup: isInGroup)) {
        $0.shape(ofTaskWith: outcome, isInGroup: isInGroup)
      }
    }
  }

  private mutating func shape(of variant: Variant, making make: (inout Self) -> ObjectShape?)
    -> Int?
  {
    if let known = variants[variant] { return known }
    let position = make(&self).map { add($0) }
    variants[variant] = position
    return position
  }

  private mutating func classify(_ metadata: Address) -> Entry {
    switch reflection.kind(ofMetadata: metadata) {
    case .class:
      guard let record = ClassMetadata(at: metadata, in: reflection) else { return .notAnObject }
      return .shape(add(shape(ofClass: record)))
    case .context:
      guard let context = ContextMetadata(at: metadata, in: reflection) else { return .notAnObject }
      guard context.bindings.isEmpty else { return .genericContext(context) }
      return .shape(add(shape(ofContext: context, bindings: [])))
    case .genericBox:
      guard let contents = reflection.contents(ofGenericBox: metadata),
        let shape = shape(ofBoxHolding: contents.type, after: contents.offset)
      else { return .notAnObject }
      return .shape(add(shape))
    case .errorBox: return .errorBox
    case .task: return .task
    default: return .notAnObject
    }
  }

  private mutating func add(_ shape: ObjectShape) -> Int {
    shapes.append(shape)
    return shapes.count - 1
  }
}
