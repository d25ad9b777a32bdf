/// The objects of one type that a finding keeps alive.
package struct Retained: Equatable, Sendable {
  package var type: String
  package var shortType: String
  package var count: Int
  package var bytes: Int
  /// Whether the type is a class of the user's own.
  package var isUsers: Bool

  package init(type: String, shortType: String, count: Int, bytes: Int, isUsers: Bool = false) {
    self.type = type
    self.shortType = shortType
    self.count = count
    self.bytes = bytes
    self.isUsers = isUsers
  }
}

/// All that a finding in a heap keeps alive.
package struct RetainedMemory: Sendable {
  /// One entry for each type, the largest first.
  package let types: [Retained]
  /// The size of them all.
  package let bytes: Int
  /// `nil` unless the user asked for them.
  package let addresses: [UInt]?
  /// False for growth between heaps of which some blocks are unknown.
  package let hasKnownSize: Bool
  /// The largest first; `nil` unless stacks were recorded.
  package var allocations: [Allocation]?
  /// The tests that made it, in order; `nil` unless tests were followed.
  package var tests: [String]?

  /// Creates the sum of some entries, in which a type may occur several times.
  package init(_ entries: [Retained] = [], addresses: [UInt]? = nil, hasKnownSize: Bool = true) {
    let byType = Dictionary(entries.map { ($0.type, $0) }) { first, second in
      var sum = first
      sum.count += second.count
      sum.bytes += second.bytes
      return sum
    }
    types = byType.values.sorted { ($1.bytes, $0.type) < ($0.bytes, $1.type) }
    bytes = types.reduce(0) { $0 + $1.bytes }
    self.addresses = addresses
    self.hasKnownSize = hasKnownSize
  }

  func adding(_ later: RetainedMemory) -> RetainedMemory {
    var sum = RetainedMemory(
      later.types + types, addresses: addresses.map { $0 + (later.addresses ?? []) },
      hasKnownSize: hasKnownSize && later.hasKnownSize)
    sum.allocations =
      allocations.map { ($0 + (later.allocations ?? [])).summed } ?? later.allocations
    sum.tests = tests.map { Set($0 + (later.tests ?? [])).sorted() } ?? later.tests
    return sum
  }

  func subtracting(_ earlier: RetainedMemory) -> RetainedMemory {
    let negated = earlier.types.map {
      Retained(type: $0.type, shortType: $0.shortType, count: -$0.count, bytes: -$0.bytes)
    }
    let remaining = RetainedMemory(types + negated).types.filter { $0.count > 0 }
    let newAddresses = addresses.map { Set($0).subtracting(earlier.addresses ?? []).sorted() }
    var rest = RetainedMemory(remaining, addresses: newAddresses, hasKnownSize: hasKnownSize)
    rest.allocations = allocations.map { ($0 + (earlier.allocations ?? []).map(\.negated)).summed }
    rest.tests = tests
    return rest
  }
}
