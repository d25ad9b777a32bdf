import SwiftShims

/// Watches how deeply `Codable` values nest, and turns their errors into ours.
final class CodableNesting {
  private static let limit = 512
  /// The stack that one more level, and the throwing of an error, may take.
  private static let reserve: UInt = 24 << 10

  /// The keys that lead to the value that is about to be coded.
  var path: [any CodingKey] = []
  /// A limit that was passed. It is thrown again even if the value's own code catches it.
  var failure: ArchiveError?

  private var depth = 0
  private lazy var stack: Range<UInt> = {
    var low: UInt = 0
    var high: UInt = 0
    return _swift_stdlib_getCurrentStackBounds(&low, &high) ? low..<high : 0..<0
  }()

  /// Whether the code of a `Codable` type is running.
  var isInsideValue: Bool { depth > 0 }

  func run<Result>(_ body: () throws -> Result) throws(ArchiveError) -> Result {
    let outer = path
    depth += 1
    defer {
      depth -= 1
      path = outer
    }
    do {
      try check(depth: depth)
      let result = try body()
      if let failure { throw failure }
      return result
    } catch {
      throw failure ?? Self.translate(error, droppingKeys: outer.count)
    }
  }

  func check(depth: Int) throws(ArchiveError) {
    let advice = "; it may hold a cycle. Mark its type @Archivable, which has no limit"
    if depth > Self.limit {
      failure = ArchiveError(
        .tooLarge, "a Codable value nests more than \(Self.limit) deep" + advice)
    } else if depth > 2, isStackNearlyFull {
      failure = ArchiveError(
        .tooLarge, "a Codable value nests too deeply for this thread's stack" + advice)
    }
    if let failure { throw failure }
  }

  private var isStackNearlyFull: Bool {
    var marker = 0
    let address = withUnsafeMutablePointer(to: &marker) { UInt(bitPattern: $0) }
    return stack.contains(address) && address - stack.lowerBound < Self.reserve
  }

  private static func translate(_ error: any Error, droppingKeys count: Int) -> ArchiveError {
    var keys: [any CodingKey] = []
    var result = ArchiveError(wrapping: error)
    switch error {
    case DecodingError.keyNotFound(let key, let context):
      keys = context.codingPath + [key]
      result = ArchiveError(.mismatch, "the file has no such key")
    case DecodingError.typeMismatch(_, let context), DecodingError.valueNotFound(_, let context),
      DecodingError.dataCorrupted(let context):
      keys = context.codingPath
      result =
        context.underlyingError as? ArchiveError
        ?? ArchiveError(.mismatch, context.debugDescription)
    case EncodingError.invalidValue(_, let context):
      keys = context.codingPath
      result =
        context.underlyingError as? ArchiveError
        ?? ArchiveError(.unsupported, context.debugDescription)
    default: break
    }
    return result.inside(
      keys.dropFirst(count).map {
        ($0 as? PlainKey)?.intValue.map(PathStep.position) ?? .member(named: $0.stringValue)
      })
  }
}

/// A position in an unkeyed container, or the key of a superclass.
struct PlainKey: CodingKey {
  static let superclass = PlainKey(stringValue: "super")

  let stringValue: String
  let intValue: Int?

  init(stringValue: String) {
    self.stringValue = stringValue
    intValue = nil
  }

  init(intValue: Int) {
    stringValue = String(intValue)
    self.intValue = intValue
  }
}
