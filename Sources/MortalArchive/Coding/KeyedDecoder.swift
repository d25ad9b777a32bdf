import Foundation

/// Shows one archived object to its `init(coder:)`.
final class KeyedDecoder: NSCoder {
  private let archived: ArchivedValue
  private let loader: Loader
  private var values: [String: ArchivedValue] = [:]
  private var keysRead = Set<String>()
  private var unkeyedCount = 0
  private var failure: CodingLoader.Failure?

  init(_ archived: ArchivedValue, loader: Loader) {
    self.archived = archived
    self.loader = loader
    super.init()
    _ = archived.forEachKey { values[$0] = $1 }
  }

  func make(_ type: any NSCoding.Type) throws -> AnyObject {
    let object = type.init(coder: self)
    if let failure { throw failure }
    guard let object else {
      let error = ArchiveError(.rejected, "\(type).init(coder:) returned nil")
      throw CodingLoader.Failure(error: error, origin: archived)
    }
    let unknownKeys = archived.keys.filter { !keysRead.contains($0) }
    // Foundation's classes write keys for other systems, which may not agree with a changed value.
    let isOwn = !CodingClass.isFoundations(Swift.type(of: object as AnyObject))
    if !unknownKeys.isEmpty, isOwn { loader.leftovers.unknownKeys[archived.id] = unknownKeys }
    return object as AnyObject
  }

  override var allowsKeyedCoding: Bool { true }
  override var allowedClasses: [AnyClass]? { nil }
  override var decodingFailurePolicy: DecodingFailurePolicy { .setErrorAndReturn }
  override var error: (any Error)? { failure?.error }

  override func failWithError(_ error: any Error) { fail(ArchiveError(wrapping: error)) }

  override func containsValue(forKey key: String) -> Bool { values[key] != nil }

  override func decodeObject(forKey key: String) -> Any? {
    guard let value = read(key) else { return nil }
    do {
      return try loader.coding.object(for: value, with: loader)
    } catch {
      failure = failure ?? error
      return nil
    }
  }

  override func decodeObject() -> Any? {
    defer { unkeyedCount += 1 }
    return decodeObject(forKey: "$\(unkeyedCount)")
  }

  override func decodePropertyList(forKey key: String) -> Any? { decodeObject(forKey: key) }

  override func decodeBool(forKey key: String) -> Bool { leaf(key, \.bool) ?? false }
  override func decodeCInt(forKey key: String) -> Int32 { leaf(key) { $0.integer() } ?? 0 }
  override func decodeInt32(forKey key: String) -> Int32 { leaf(key) { $0.integer() } ?? 0 }
  override func decodeInt64(forKey key: String) -> Int64 { leaf(key) { $0.integer() } ?? 0 }
  override func decodeInteger(forKey key: String) -> Int { leaf(key) { $0.integer() } ?? 0 }
  override func decodeFloat(forKey key: String) -> Float { leaf(key) { $0.exactReal() } ?? 0 }
  override func decodeDouble(forKey key: String) -> Double { leaf(key) { $0.exactReal() } ?? 0 }

  override func decodeData() -> Data? { decodeObject() as? Data }

  override func version(forClassName className: String) -> Int { 0 }

  #if canImport(ObjectiveC)
    /// The bytes that were handed out, which must last as long as the coder.
    private var lentBytes: [NSData] = []

    override func decodeBytes(forKey key: String, returnedLength: UnsafeMutablePointer<Int>?)
      -> UnsafePointer<UInt8>?
    {
      guard let bytes = data(key).map(NSData.init(data:)) else { return nil }
      lentBytes.append(bytes)
      returnedLength?.pointee = bytes.length
      return bytes.bytes.assumingMemoryBound(to: UInt8.self)
    }

    override func decodeValue(
      ofObjCType type: UnsafePointer<CChar>, at data: UnsafeMutableRawPointer, size: Int
    ) {
      fail(.rawValuesAreUnsupported)
    }
  #else
    override func decodeObject(of classes: [AnyClass]?, forKey key: String) -> Any? {
      guard let object = decodeObject(forKey: key), let value = values[key] else { return nil }
      let ancestors = sequence(
        first: type(of: object as AnyObject) as AnyClass, next: _getSuperclass)
      guard let classes, !classes.contains(where: { listed in ancestors.contains { $0 == listed } })
      else { return object }
      let expected = classes.map { "\($0)" }.joined(separator: " or ")
      fail(
        ArchiveError(.mismatch, "expected \(expected), found \(value.kindName)").inside(.key(key)))
      return nil
    }

    override func withDecodedUnsafeBytes<Result>(
      forKey key: String, body: (UnsafeRawBufferPointer?) throws -> Result
    ) rethrows -> Result {
      guard let bytes = data(key) else { return try body(nil) }
      return try bytes.withUnsafeBytes(body)
    }

    override func withDecodedUnsafeBufferPointer<Result>(
      forKey key: String, body: (UnsafeBufferPointer<UInt8>?) throws -> Result
    ) rethrows -> Result {
      guard let bytes = data(key) else { return try body(nil) }
      return try Array(bytes).withUnsafeBufferPointer(body)
    }

    override func decodeValue(
      ofObjCType type: UnsafePointer<CChar>, at data: UnsafeMutableRawPointer
    ) {
      fail(.rawValuesAreUnsupported)
    }
  #endif

  private func read(_ key: String) -> ArchivedValue? {
    keysRead.insert(key)
    return values[key]
  }

  private func data(_ key: String) -> Data? {
    leaf(key) { if case .data(let data) = $0 { data } else { nil } }
  }

  /// Returns `nil` if the key is absent or nil, and also fails the load if it has another type.
  private func leaf<Value>(_ key: String, _ convert: (PropertyList.Value) -> Value?) -> Value? {
    guard let value = read(key), !value.isNil else { return nil }
    if let converted = value.leaf.flatMap(convert) { return converted }
    fail(ArchiveError.expected(Value.self, found: value).inside(.key(key)))
    return nil
  }

  private func fail(_ error: ArchiveError) {
    failure = failure ?? CodingLoader.Failure(error: error, origin: archived)
  }
}

extension CodingClass {
  /// Returns `nil` for a class that is not `NSCoding`, or that is made without its `init(coder:)`.
  static func layout(of type: AnyClass, formerName: String?) -> Layout? {
    guard let codingType = type as? any NSCoding.Type, !isKindOfValue(type) else {
      return nil
    }
    return Layout(
      type, kind: .coding, name: name(of: type), formerNames: formerName.map { [$0] } ?? []
    ) { reader in
      let (loader, archived) = try reader.source()
      return try KeyedDecoder(archived, loader: loader).make(codingType)
    }
  }
}
