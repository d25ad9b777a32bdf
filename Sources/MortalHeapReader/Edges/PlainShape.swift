import MortalImage
import MortalRuntime

/// A shortcut through the commonest objects: small ones whose words are each a strong reference, a
/// number, or something that is `nil` at the moment.
///
/// Each mask has a bit for each word of the object.
struct PlainShape {
  private static let largest = 8 * UInt64.bitWidth

  /// It applies only to objects of this class, in blocks of this size.
  private(set) var metadata: Address = 0
  private(set) var blockSize = 0
  private(set) var type: UInt32 = 0
  private(set) var isSelfContained = false
  private var optionalWords: UInt64 = 0
  private var numberWords: UInt64 = 0
  /// The steps from the first strong reference to the last.
  private(set) var strongSteps: ScanPlans.Plan = 0..<0

  /// One that applies to nothing.
  init() {}

  init?(_ shape: ObjectShape, metadata: Address, blockSize: Int, plans: ScanPlans) {
    guard blockSize < Self.largest, case .slack = shape.tail, shape.length == nil,
      !shape.isUnfinishedTask, !shape.isPartlyGuessed
    else { return nil }
    self.metadata = metadata
    self.blockSize = blockSize
    type = shape.type
    isSelfContained = shape.isSelfContained
    for index in shape.plan {
      let step = plans.steps[index]
      let count = if case .words(let count) = step.action { count } else { 1 }
      guard step.offset % 8 == 0, step.offset >= 0, step.offset + 8 * count <= blockSize else {
        return nil
      }
      let words = ((1 as UInt64) << count - 1) << (step.offset / 8)
      switch step.action {
      case .strong: strongSteps = (strongSteps.first ?? index)..<index + 1
      case .weak, .unowned, .unsafe, .tagged, .closure: optionalWords |= words
      case .words: numberWords |= words
      default: return nil
      }
    }
  }

  /// Whether only an object's strong references can lead into a heap with the given bounds.
  @inline(__always) func fits(_ object: UnsafeRawPointer, heap: Range<Address>) -> Bool {
    var rest = optionalWords
    while rest != 0 {
      if object.loadUnaligned(fromByteOffset: 8 &* rest.trailingZeroBitCount, as: UInt.self) != 0 {
        return false
      }
      rest &= rest &- 1
    }
    rest = numberWords
    while rest != 0 {
      let word = object.loadUnaligned(fromByteOffset: 8 &* rest.trailingZeroBitCount, as: UInt.self)
      if heap.contains(word.withoutTopByte) { return false }
      rest &= rest &- 1
    }
    return true
  }
}
