import Foundation

nonisolated(unsafe) private var victims: [AnyObject] = []

private struct Generator: RandomNumberGenerator {
  var state: UInt64

  mutating func next() -> UInt64 {
    state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
    return state ^ state >> 29
  }
}

private final class Victim<Value> {
  var values: [Any] = [1, "two", [3], ["four": 4], Set([5])]
  var table: [Int: Value] = [:]
  var action: (() -> Void)?
  var error: (any Error)? = CancellationError()
}

/// Leaks a session, overwrites words of other objects, chunk headers and metadata, and exits.
func damageHeap(seed: UInt64) {
  leakSession()
  var generator = Generator(state: seed)
  var places: [UnsafeMutablePointer<UInt>] = []
  func add(_ address: UInt, words: Range<Int>) {
    places += words.map { UnsafeMutablePointer<UInt>(bitPattern: address)! + $0 }
  }
  func makeVictims<Value>(_ value: Value) {
    for index in 0..<50 {
      let victim = Victim<Value>()
      victim.table[index] = value
      victim.action = { victim.table[0] = value }
      victims.append(victim)
      add(UInt(bitPattern: ObjectIdentifier(victim)), words: -1..<7)
      add(unsafeBitCast(victim.values, to: UInt.self), words: -1..<24)
      add(unsafeBitCast(victim.table, to: UInt.self), words: 0..<9)
    }
    // The runtime made these records, so they lie in writable memory.
    add(unsafeBitCast(Victim<Value>.self, to: UInt.self), words: -1..<12)
    add(unsafeBitCast((Value, [Value]).self, to: UInt.self), words: -1..<7)
  }
  makeVictims(Link())
  makeVictims((1, "text"))
  makeVictims([Link?]())

  let changes = (0..<300).map { _ in
    let donor = places.randomElement(using: &generator)!
    let values = [generator.next(), .max, 0, 1 << 62, generator.next() & 0xff].map(UInt.init)
    let value = (values + [donor.pointee, UInt(bitPattern: donor)]).randomElement(
      using: &generator)!
    return (place: places.randomElement(using: &generator)!, value: value)
  }
  changes.withUnsafeBufferPointer { changes in
    var index = 0
    while index < changes.count {
      changes[index].place.pointee = changes[index].value
      index += 1
    }
    _exit(0)
  }
}
