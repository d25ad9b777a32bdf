/// Makes a class, a struct or an enum archivable, with its stored properties' names as the keys.
///
///     @Archivable final class Team {
///       let name: String
///       var games: [Game] = []
///       weak var league: League?
///       init(name: String) { self.name = name }
///     }
///
/// Put it on each subclass too. Loading runs none of the initialisers that the type declares.
///
/// - Parameters:
///   - name: What archives call a class, in place of `Module.Class`.
///   - formerly: What older archives call it.
@attached(
  member, conformances: _ArchivableClass, names: named(init),
  named(_describe))
@attached(
  extension, conformances: Archivable, _ArchivableClass,
  names: named(init))
public macro Archivable(name: String? = nil, formerly: String...) =
  #externalMacro(module: "MortalMacros", type: "ArchivableMacro")

/// Gives a property or an enum case another key than its name, or the keys that older files use.
@attached(peer)
public macro ArchiveKey(_ key: String? = nil, formerly: String...) =
  #externalMacro(module: "MortalMacros", type: "MarkerMacro")

/// Leaves a property out of archives. After loading it has its default value.
///
/// If a file has the property's key, the next save drops it.
@attached(peer)
public macro NotArchived() = #externalMacro(module: "MortalMacros", type: "MarkerMacro")

/// Names the keys of properties that a class, a struct or a case no longer has.
///
/// A save drops these keys. It writes back any other key that the type does not know, since a newer
/// version of the program may need it.
///
///     @Archivable @RetiredKeys("password") final class Account { var name = "" }
@attached(peer)
public macro RetiredKeys(_ keys: String...) =
  #externalMacro(module: "MortalMacros", type: "MarkerMacro")

/// Makes an enum case, or a class, stand in for one that only a newer version of the program has.
///
/// The case has no associated values. The class stands in for the unknown subclasses of itself and
/// of its superclass. A save writes the unknown case or class back.
@attached(peer)
public macro ArchiveFallback() = #externalMacro(module: "MortalMacros", type: "MarkerMacro")

/// Makes a class and its subclasses write their numbers as `NSNumber`, as key-value coding does.
///
/// An older program that reads each property with `decodeObject(forKey:)` can then open the file.
/// Decimals, points, sizes, rectangles, ranges, time zones and locales become Foundation's too.
@attached(peer)
public macro BoxedNumbers() = #externalMacro(module: "MortalMacros", type: "MarkerMacro")

/// A type that has the `@Archivable` attribute. Do not write the conformance by hand.
///
/// A class may declare `func didLoad(_ context: LoadContext)`, which may throw and may be private.
/// It runs once the whole graph is connected, and after the hooks of what the object owns.
/// In a struct it may be `mutating`, and runs as soon as the value is made.
///
/// A class may also declare `didLoadAll(_:)` in the same way. It runs after every `didLoad`.
public protocol Archivable: _Storable {
  static func _describe(_ schema: _Schema)
}

extension Archivable {
  /// What runs after loading when the type declares no `didLoad` of its own.
  @_disfavoredOverload
  public func didLoad(_ context: @autoclosure () -> LoadContext) {}

  /// What runs after every `didLoad` when the class declares no `didLoadAll` of its own.
  @_disfavoredOverload
  public func didLoadAll(_ context: @autoclosure () -> LoadContext) {}
}

/// What the file held for an object that has just been loaded.
public struct LoadContext {
  /// The keys of the properties that the file lacked, which have their default values.
  public let missingKeys: Set<String>
  /// The object as the file has it, with the keys that no property reads any more.
  public let archived: ArchivedValue

  weak var loader: Loader?

  /// The value of a key that no property reads any more, or `nil` if it is absent or nil.
  ///
  /// In a class's hook, the objects in it are those of the loaded model. Otherwise they are copies.
  /// The next save drops the key.
  public func decode<Value>(_ type: Value.Type, forKey key: String) throws(ArchiveError) -> Value? {
    guard let value = archived[key], !value.isNil else { return nil }
    guard let loader else { return try value.decode(type) }
    return try loader.loadForHook(type, from: value)
  }
}
