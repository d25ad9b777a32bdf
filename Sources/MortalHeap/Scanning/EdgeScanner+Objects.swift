import MortalProcess

extension EdgeScanner {
  /// Scans a whole object. Returns `false` if its header disagrees with its block.
  mutating func scan(object: UnsafeRawBufferPointer, at address: Address, as shape: ObjectShape)
    -> Bool
  {
    scan(object, with: shape.plan)
    switch shape.tail {
    case .slack where !rounding.explains(object.count, asking: shape.size):
      scanWords(object.slice(shape.size.roundedUp(to: 8), .max), label: rawLabel)
    case .slack, .ignored:
      break
    case .words(let start, let label):
      scanWords(object.slice(start, .max), label: label)
    case .string:
      // A long string may keep a table of offsets, just after its bytes.
      let capacity = object.word(at: 16)
      guard capacity >> 63 != 0 else { break }
      scanWords(object.slice(32 + Int(capacity & 0xffff_ffff_fff8), 16), label: rawLabel)
    case .array(let start, let elements):
      // Slots beyond the count keep stale pointers.
      let area = object.slice(start, .max)
      guard object.word(at: 16) <= area.count / elements.stride || elements.plan.isEmpty else {
        return scanAsRaw(object)
      }
      scan(elements, at: 0..<Int(min(object.word(at: 16), UInt(area.count))), in: area)
    case .hashTable(let keys, let values):
      let (bitmap, scale) = (shape.size, Int(object.value(UInt8.self, at: 32) ?? 0))
      guard scale < 40, 1 << scale <= 8 * (object.count - bitmap) else { return scanAsRaw(object) }
      for (elements, pointer) in [(keys, 48), (values, 56)] {
        guard let elements, !elements.plan.isEmpty else { continue }
        let area = object.slice(Int(bitPattern: object.word(at: pointer) &- address), .max)
        for bucket in 0..<1 << scale
        where object.word(at: bitmap + bucket / 64 * 8) >> (bucket % 64) & 1 != 0 {
          scan(area.slice(bucket * elements.stride, elements.stride), with: elements.plan)
        }
      }
    }
    return true
  }

  private mutating func scan(
    _ elements: ObjectShape.Elements, at indices: Range<Int>, in area: UnsafeRawBufferPointer
  ) {
    if let label = elements.plainLabel {
      scanWords(area.slice(0, indices.count * elements.stride), label: label)
    } else if !elements.plan.isEmpty {
      for index in indices {
        scan(area.slice(index * elements.stride, elements.stride), with: elements.plan)
      }
    }
  }

  private mutating func scanAsRaw(_ object: UnsafeRawBufferPointer) -> Bool {
    scanWords(object, label: rawLabel)
    return false
  }
}
