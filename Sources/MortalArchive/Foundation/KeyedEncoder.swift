import Foundation

/// Notes what one object's `encode(with:)` writes, without entering the objects in that.
final class KeyedEncoder: NSCoder {
  private var entries: [(key: String, member: CodedParts.Member)] = []
  private var positions: [String: Int] = [:]
  private var unkeyedCount = 0
  private var failure: ArchiveError?

  static func entries(of object: any NSCoding) throws(ArchiveError)
    -> [(key: String, member: CodedParts.Member)]
  {
    let encoder = KeyedEncoder()
    object.encode(with: encoder)
    if let failure = encoder.failure { throw failure }
    return encoder.entries
  }

  override var allowsKeyedCoding: Bool { true }
  override var allowedClasses: [AnyClass]? { nil }
  override var error: (any Error)? { failure }

  override func failWithError(_ error: any Error) {
    failure = failure ?? ArchiveError(wrapping: error)
  }

  override func encode(_ object: Any?, forKey key: String) { add(.owned(object), key) }

  override func encodeConditionalObject(_ object: Any?, forKey key: String) {
    add(.conditional(object), key)
  }

  override func encode(_ value: Bool, forKey key: String) { add(.inline(.bool(value)), key) }
  override func encode(_ number: Int, forKey key: String) { encode(Int64(number), forKey: key) }
  override func encode(_ number: Int32, forKey key: String) { encode(Int64(number), forKey: key) }
  override func encode(_ number: Int64, forKey key: String) { add(.inline(.integer(number)), key) }
  override func encode(_ number: Float, forKey key: String) { encode(Double(number), forKey: key) }
  override func encode(_ number: Double, forKey key: String) { add(.inline(.real(number)), key) }

  override func encodeBytes(_ bytes: UnsafePointer<UInt8>?, length: Int, forKey key: String) {
    add(
      .inline(.data(Data(UnsafeBufferPointer(start: bytes, count: bytes == nil ? 0 : length)))), key
    )
  }

  override func encode(_ object: Any?) { add(.owned(object), nextUnkeyedKey()) }
  override func encode(_ data: Data) { add(.owned(data), nextUnkeyedKey()) }

  override func encodeConditionalObject(_ object: Any?) {
    add(.conditional(object), nextUnkeyedKey())
  }

  override func encodeValue(ofObjCType type: UnsafePointer<CChar>, at address: UnsafeRawPointer) {
    failure = failure ?? .rawValuesAreUnsupported
  }

  override func version(forClassName className: String) -> Int { 0 }

  private func nextUnkeyedKey() -> String {
    defer { unkeyedCount += 1 }
    return "$\(unkeyedCount)"
  }

  /// A key that is written twice has its later value, as it has in `NSKeyedArchiver`.
  private func add(_ member: CodedParts.Member, _ key: String) {
    let position = positions.value(for: key, addingIfAbsent: entries.count)
    if position == entries.count {
      entries.append((key, member))
    } else {
      entries[position].member = member
    }
  }
}

extension ArchiveError {
  static let rawValuesAreUnsupported = ArchiveError(
    .unsupported, "this class codes raw memory with an Objective-C type; use the keyed methods")
}
