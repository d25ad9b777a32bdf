import Foundation

/// Makes Foundation's collections and values from an archive.
///
/// Their own `init(coder:)` will not do: it traps on a damaged file, and on any coder but Foundation's.
enum FoundationObject {
  static func canMake(_ archived: ArchivedValue) -> Bool {
    archived.family != nil || ["NSValue", "NSTimeZone", "NSLocale"].contains(archived.className)
  }

  static func make(_ leaf: PropertyList.Value) -> AnyObject? {
    switch leaf {
    case .bool(let value): NSNumber(value: value)
    case .integer(let number): NSNumber(value: number)
    case .unsigned(let number): NSNumber(value: number)
    case .real(let number): NSNumber(value: number)
    case .date(let seconds): NSDate(timeIntervalSinceReferenceDate: seconds)
    case .string(let text): NSString(string: text)
    case .data(let data): NSData(data: data)
    case .null, .reference, .array, .dictionary: nil
    }
  }

  static func make(_ archived: ArchivedValue, with loader: Loader) throws -> AnyObject {
    let name = archived.className ?? ""
    if let leaf = archived.leaf {
      if name == "NSMutableString", let text = archived.string {
        return NSMutableString(string: text)
      }
      if name == "NSMutableData", let data = archived.data { return NSMutableData(data: data) }
      return make(leaf) ?? NSNull()
    }
    if case .fields = archived.content {
      let value: Any? =
        archived.url ?? archived.uuid ?? archived.decimal ?? FoundationValue.read(archived)
      guard let value else {
        let error = ArchiveError(
          .mismatch, "this \(name) is malformed, or of a kind that cannot be read")
        throw CodingLoader.Failure(error: error, origin: archived)
      }
      return FoundationValue.object(for: value)
    }

    var members: [AnyObject] = []
    for member in archived.members {
      members.append(try loader.coding.object(for: member, with: loader) ?? NSNull())
    }
    do throws(ArchiveError) {
      guard archived.elements == nil else { return try list(name, of: members, archived, loader) }
      return try table(name, of: members, archived, loader)
    } catch {
      throw CodingLoader.Failure(error: error, origin: archived)
    }
  }

  /// The mutable form of a collection, a string or data, for a property that declares that form.
  static func converting<Value>(_ object: AnyObject, to type: Value.Type) -> Value? {
    if type == NSDecimalNumber.self, let text = object as? NSString {
      return Decimal(string: text as String).map(NSDecimalNumber.init(decimal:)) as? Value
    }
    guard CodingClass.isKindOfValue(Swift.type(of: object)),
      let original = object as? any NSMutableCopying
    else {
      return nil
    }
    return original.mutableCopy(with: nil) as? Value
  }

  private static func list(
    _ name: String, of members: [AnyObject], _ archived: ArchivedValue, _ loader: Loader
  ) throws(ArchiveError) -> AnyObject {
    let isMutable = name.contains("Mutable")
    guard name.hasSuffix("Set") else {
      return isMutable ? NSMutableArray(array: members) : NSArray(array: members)
    }
    try checkHashing(of: members, in: archived, loader)
    if name.hasSuffix("OrderedSet") {
      return isMutable ? NSMutableOrderedSet(array: members) : NSOrderedSet(array: members)
    }
    return isMutable ? NSMutableSet(array: members) : NSSet(array: members)
  }

  /// Makes a dictionary or a counted set, whose keys alternate with their values in `members`.
  private static func table(
    _ name: String, of members: [AnyObject], _ archived: ArchivedValue, _ loader: Loader
  ) throws(ArchiveError) -> AnyObject {
    let keys = stride(from: 0, to: members.count, by: 2).map { members[$0] }
    let values = stride(from: 1, to: members.count, by: 2).map { members[$0] }
    try checkHashing(of: keys, in: archived, loader)
    guard archived.family == .countedSet else {
      let objects = keys.compactMap { $0 as? NSObject }
      guard objects.count == keys.count else {
        throw ArchiveError(.unsupported, "the keys of an NSDictionary must inherit from NSObject")
      }
      #if canImport(ObjectiveC)
        let dictionaryKeys = objects.compactMap { $0 as? any NSCopying }
      #else
        let dictionaryKeys = objects
      #endif
      return name.contains("Mutable")
        ? NSMutableDictionary(objects: values, forKeys: dictionaryKeys)
        : NSDictionary(objects: values, forKeys: dictionaryKeys)
    }
    let set = NSCountedSet()
    for (member, entry) in zip(keys, archived.entries ?? []) {
      guard let count = entry.value.int, (1...Int(Int32.max)).contains(count) else {
        throw ArchiveError(.damaged, "a member of this counted set has the count \(entry.value)")
      }
      try loader.spend(count / 16)
      for _ in 0..<count { set.add(member) }
    }
    return set
  }

  private static func checkHashing(
    of members: [AnyObject], in archived: ArchivedValue, _ loader: Loader
  ) throws(ArchiveError) {
    #if !canImport(ObjectiveC)
      // On Linux the `hash` of these classes calls itself for ever.
      if let member = members.first(where: { $0 is NSDecimalNumber || $0 is NSError }) {
        throw ArchiveError(
          .unsupported,
          "Foundation cannot hash an \(type(of: member)) on this platform; declare the property as "
            + "one of Swift's collections, of Swift's values")
      }
    #endif
    let hashables = members.compactMap { $0 as? AnyHashable }
    try loader.checkCount(Set(hashables).count, inFile: hashables.count)
    loader.watchHashes(of: hashables, in: archived)
  }
}
