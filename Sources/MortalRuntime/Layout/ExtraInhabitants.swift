import MortalImage
import MortalSystem

/// The bit patterns that no value of a type has, which an enum around it uses for its empty cases.
///
/// No object lies at address zero, for example, so `Optional<AnyObject>` uses that for `nil`.
struct ExtraInhabitants {
  enum Encoding {
    /// Addresses from zero upwards.
    case lowAddress
    /// The values of a small integer from `first` upwards.
    case integer(size: Int, first: Int)
    /// The values of an enum's tag, from all ones downwards.
    case tag(TagBits)
    /// Numbers in the first word, marked by an impossible address in the second.
    case markedWitnessTable
    /// Only the compiler knew.
    case unknown
  }

  static let none = ExtraInhabitants(count: 0, encoding: .unknown)
  /// No object, function or metadata lies in the first page of memory.
  static let ofPointer = ExtraInhabitants(count: Address.pageSize, encoding: .lowAddress)
  /// `MaxNumExtraInhabitants`.
  static let countLimit = Int(Int32.max)

  private(set) var count: Int
  let encoding: Encoding
  private(set) var offset = 0
  /// How many of the first patterns inner enums have taken already.
  private(set) var taken = 0

  init(count: Int, encoding: Encoding) {
    self.count = min(count, Self.countLimit)
    self.encoding = encoding
  }

  var areLowAddresses: Bool {
    if case .lowAddress = encoding { true } else { false }
  }

  /// The same patterns, seen from a value that holds this one at `distance`.
  func moved(by distance: Int) -> ExtraInhabitants {
    var moved = self
    moved.offset += distance
    return moved
  }

  /// The patterns that remain once an enum has used some.
  func dropping(_ used: Int) -> ExtraInhabitants {
    var rest = self
    rest.count = max(0, count - used)
    rest.taken += used
    return rest
  }

  /// Whether `value` holds one of these patterns, and so no value of the type; `nil` if unknown.
  func isPattern(in value: UnsafeRawBufferPointer) -> Bool? {
    guard count > 0 else { return false }
    let index: Int
    switch encoding {
    case .lowAddress: index = Int(clamping: value.word(at: offset))
    case .integer(let size, let first): index = value.smallInteger(at: offset, size: size) - first
    case .tag(let bits): index = bits.largestValue - bits.read(from: value, at: offset)
    case .markedWitnessTable:
      guard value.word(at: offset + 8) & RuntimeLayout.spareBitsOfPointer != 0 else { return false }
      index = Int(value.word(at: offset) & UInt(Self.countLimit))
    case .unknown: return nil
    }
    return index >= taken && index - taken < count
  }
}

/// The bits in which an enum keeps its tag, from the least significant to the most.
struct TagBits {
  let positions: [Int]

  init(_ positions: some Sequence<Int>) { self.positions = Array(positions.prefix(32)) }

  var largestValue: Int { 1 << positions.count - 1 }

  func read(from value: UnsafeRawBufferPointer, at offset: Int = 0) -> Int {
    var tag = 0
    for (rank, position) in positions.enumerated() {
      let byte = value.value(UInt8.self, at: offset + position / 8) ?? 0
      tag |= Int(byte >> (position % 8) & 1) << rank
    }
    return tag
  }
}

extension UnsafeRawBufferPointer {
  /// A little-endian integer of at most four bytes.
  func smallInteger(at offset: Int, size: Int) -> Int {
    (0..<Swift.min(size, 4)).reduce(0) {
      $0 | Int(value(UInt8.self, at: offset + $1) ?? 0) << (8 * $1)
    }
  }
}
