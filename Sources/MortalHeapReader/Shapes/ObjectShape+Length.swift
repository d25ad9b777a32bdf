import MortalImage
import MortalRuntime

extension ObjectShape {
  /// How many of an object's bytes hold elements, or its header, if it is a collection.
  func usedBytes(of object: UnsafeRawBufferPointer, at address: Address) -> UInt? {
    elementBytes(of: object, at: address).map { $0 &+ UInt(size) }
  }

  private func elementBytes(of object: UnsafeRawBufferPointer, at address: Address) -> UInt? {
    if case .deque(let stride) = length {
      return object.word(at: RuntimeLayout.Deque.count) &* UInt(stride)
    }
    switch tail {
    case .string:
      return StringStorage(object).count
    case .array(_, let elements):
      return ArrayStorage(object).count &* UInt(elements.stride)
    case .hashTable(let keys, let values):
      let count = HashTableStorage(object, at: address, headerSize: size).count
      // A table is full when three buckets in four are.
      return count &* UInt(keys.stride + (values?.stride ?? 0)) &* 4 / 3
    case .slack, .words, .ignored:
      return nil
    }
  }
}
