import Foundation

/// What an `NSCoding` object or one of Foundation's collections consists of, one level deep.
struct CodedParts {
  enum Member {
    case inline(Snapshot.Value)
    case owned(Any?)
    /// Saved only if something else owns it.
    case conditional(Any?)
  }

  let shape: Shape
  /// Whether the object is of a class whose own `encode(with:)` ran.
  private(set) var runsOwnCode = false
  let members: [Member]

  /// Whether only a load can show that the object loads.
  var needsTrial: Bool {
    guard !runsOwnCode else { return true }
    guard shape.kind != .array, shape.kind != .object else { return false }
    // The members of a set and the keys of a dictionary may be equal once they are loaded.
    return stride(from: 0, to: members.count, by: shape.stride).contains {
      guard case .owned(let member) = members[$0] else { return false }
      return if case .leaf = UntypedValue(member) { false } else { true }
    }
  }

  /// The objects that an object owns, for freeing them one at a time.
  static func children(of object: AnyObject) -> [AnyObject] {
    ((try? CodedParts(of: object))?.members ?? []).compactMap {
      guard case .owned(let member) = $0 else { return nil }
      return switch UntypedValue(member) {
      case .leaf: nil
      case .archivable(let child), .coding(let child): child
      }
    }
  }

  init(of object: AnyObject) throws(ArchiveError) {
    if let collection = object as? UntypedValue.SwiftCollection {
      shape = collection.shape
      members = collection.members.map(Member.owned)
      return
    }
    let type: AnyClass = Swift.type(of: object)
    let isValue = CodingClass.isKindOfValue(type)
    guard !isValue || CodingClass.isFoundations(type) else {
      throw ArchiveError(
        .unsupported,
        "\(type) would load as the class of Foundation that it inherits from; hold one instead")
    }
    // On Linux a decimal number names `NSNumber`, which cannot hold it.
    let namedType: AnyClass? =
      object is NSDecimalNumber ? nil : (object as? NSObject)?.classForKeyedArchiver
    let description = ClassDescription(names: CodingClass.names(of: namedType ?? type))
    if let (kind, elements) = Self.elements(of: object) {
      shape = Shape(kind, description)
      members = elements.map(Member.owned)
      return
    }
    let entries = try Self.entries(of: object)
    let fields = entries.map { key, member in
      if case .inline = member {
        Shape.Field(key: key)
      } else {
        Shape.Field(key: key, isInline: false)
      }
    }
    shape = Shape(.object, description, fields: fields)
    members = entries.map(\.member)
    runsOwnCode = !isValue
  }

  private static func entries(of object: AnyObject) throws(ArchiveError)
    -> [(key: String, member: Member)]
  {
    switch object {
    case let text as NSString: return [("NS.string", .inline(.string(text as String)))]
    case let data as NSData: return [("NS.data", .inline(.data(Data(referencing: data))))]
    case let zone as NSTimeZone: return [("NS.name", .owned(zone.name))]
    case let number as NSDecimalNumber: return entries(of: number.decimalValue)
    case let value as NSValue:
      let entries = try KeyedEncoder.entries(of: value)
      guard case .inline(.integer(1...4)) = entries.first(where: { $0.key == "NS.special" })?.member
      else {
        throw ArchiveError(
          .unsupported,
          "only an NSValue of a point, a size, a rectangle or a range loads again; store its numbers"
        )
      }
      return entries
    case let coding as any NSCoding: return try KeyedEncoder.entries(of: coding)
    default:
      throw ArchiveError(
        .unsupported,
        "an NSCoder cannot archive \(UntypedValue.typeName(of: object)); make it an @Archivable or "
          + "NSCoding class")
    }
  }

  /// A decimal's mantissa is eight 16-bit words, the lowest first. NaN has no words and a sign.
  private static func entries(of number: Decimal) -> [(key: String, member: Member)] {
    let mantissa = Mantissa.bytes(of: number.isNaN ? "0" : number.significand.magnitude.description)
    let wordCount = mantissa.lastIndex { $0 != 0 }.map { $0 / 2 + 1 } ?? 0
    let values: KeyValuePairs<String, Snapshot.Value> = [
      "NS.exponent": .integer(Int64(number.exponent)), "NS.length": .integer(Int64(wordCount)),
      "NS.negative": .bool(number.isNaN || number < 0), "NS.compact": .bool(true),
      "NS.mantissa.bo": .integer(1),
    ]
    let bytes = Data(mantissa)
    // Apple's Foundation reads the mantissa as bytes, and that of Linux as an object.
    #if canImport(ObjectiveC)
      let member = Member.inline(.data(bytes))
    #else
      let member = Member.owned(bytes)
    #endif
    return values.map { ($0, .inline($1)) } + [("NS.mantissa", member)]
  }

  /// The kind and the members of a collection. Keys alternate with their values or counts.
  private static func elements(of object: AnyObject) -> (Shape.Kind, [Any])? {
    switch object {
    case let array as NSArray:
      return (
        .array,
        storage(of: array, in: NSArray.self, as: [AnyObject].self)?.map(unboxed) ?? Array(array)
      )
    case let dictionary as NSDictionary:
      let stored = storage(of: dictionary, in: NSDictionary.self, as: [NSObject: AnyObject].self)
      let members = stored?.flatMap { [unboxed($0.key), unboxed($0.value)] }
      return (.dictionary, members ?? dictionary.flatMap { [$0.key, $0.value] })
    case let set as NSCountedSet: return (.countedSet, set.flatMap { [$0, set.count(for: $0)] })
    case let set as NSSet: return (.set, Array(set))
    case let set as NSOrderedSet: return (.orderedSet, Array(set))
    default: return nil
    }
  }

  /// The Swift collection inside one of Foundation's, on platforms where there is one.
  ///
  /// There each accessor turns nested collections into Swift's by recursion, which overflows the
  /// stack on a deep one, and forgets which are mutable or shared.
  private static func storage<Contents>(of object: AnyObject, in owner: AnyClass, as: Contents.Type)
    -> Contents?
  {
    // A collection that Core Foundation made is of a private subclass, with another layout.
    let publicClasses: [AnyClass] = [owner, NSMutableArray.self, NSMutableDictionary.self]
    guard publicClasses.contains(where: { $0 == type(of: object) }) else { return nil }
    let field = StoredField.all(declaredBy: owner).first { $0.type == Contents.self }
    guard let storage = field.flatMap({ Storage<Contents>($0, form: .strong) }) else { return nil }
    return withExtendedLifetime(object) {
      storage.read(in: Unmanaged.passUnretained(object).toOpaque())
    }
  }

  /// Takes a member out of the private box that Foundation keeps a Swift value or object in.
  private static func unboxed(_ member: AnyObject) -> Any {
    type(of: member) is any NSCoding.Type ? member : NSArray(object: member)[0]
  }
}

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
