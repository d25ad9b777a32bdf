private final class Buffer: ManagedBuffer<AnyObject?, AnyObject> {
  deinit {
    // A buffer has a header or one element.
    if header == nil { _ = withUnsafeMutablePointerToElements { $0.deinitialize(count: 1) } }
  }
}

func collections() {
  loop("collection.array") { [Widget(), $0] }
  loop("collection.nested") { [[], [["key": $0]]] }
  loop("collection.aligned") { [(SIMD4<Float>(), $0)] }
  loop("collection.slice") { [Widget(), $0].dropFirst() }
  loop("collection.huge") { [AnyObject](repeating: $0, count: 100_000) }
  loop("collection.closures") { object in [{ use(object) }] }
  loop("collection.dictionaryKey") { [widget(holding: $0): 1] }
  loop("collection.largeDictionary") { object in
    Dictionary(uniqueKeysWithValues: (0..<500).map { ($0, object) })
  }
  loop("collection.set") { Set([widget(holding: $0), Widget()]) }
  loop("collection.lazy") { object in [1].lazy.map { ($0, object) } }
  loop("collection.erased") { AnyCollection([$0]) }
  loop("collection.bufferHeader") { object in Buffer.create(minimumCapacity: 0) { _ in object } }
  loop("collection.bufferElement", .probable) { object in
    let buffer = Buffer.create(minimumCapacity: 1) { _ in nil }
    buffer.withUnsafeMutablePointerToElements { $0.initialize(to: object) }
    return buffer
  }
  loop("raw.pointer", .unreachable) { object in
    let pointer = UnsafeMutablePointer<AnyObject>.allocate(capacity: 1)
    pointer.initialize(to: object)
    return pointer
  }
  loop("raw.unmanaged", .unreachable) { Unmanaged.passRetained($0) }
  for index in 0..<10 {
    shape("raw.retained\(index)", Holder<Int>(), .unreachable) { _ = Unmanaged.passRetained($0) }
  }
}
