import Foundation

/// The types that can be archived without being `Codable`.
public protocol _Storable {}

extension Character: _Storable {}
extension Optional: _Storable where Wrapped: _Storable {}
extension Array: _Storable where Element: _Storable {}
extension Set: _Storable where Element: _Storable {}
extension Dictionary: _Storable where Value: _Storable {}

/// Overloads that the macro calls for each property, so that the compiler refuses a wrong type.
public enum _TypeCheck {
  public static func value(_: some _Storable) {}
  @_disfavoredOverload public static func value(_: some Codable) {}
  @_disfavoredOverload public static func value(_: some RawRepresentable<some Codable>) {}
  @_disfavoredOverload public static func value(_: some RawRepresentable<some Codable> & Codable) {}
  @_disfavoredOverload public static func value(_: some NSCoding & AnyObject) {}
  @_disfavoredOverload public static func value(_: some NSCoding & AnyObject & Codable) {}
  // The macro takes a collection apart only if its type is written out. These are for the rest.
  @_disfavoredOverload public static func value(_: [some NSCoding & AnyObject]) {}
  @_disfavoredOverload public static func value(_: Set<some NSCoding & AnyObject>) {}
  @_disfavoredOverload public static func value(_: [some Codable: some NSCoding & AnyObject]) {}
  @available(
    *, unavailable,
    message: """
      this property's type cannot be archived; mark the type @Archivable, make it Codable, \
      or mark the property @NotArchived
      """
  )
  @_disfavoredOverload public static func value<Value>(_: Value) {}

  public static func reference(_: (some Archivable & AnyObject)?) {}
  @_disfavoredOverload public static func reference(_: (some NSCoding & AnyObject)?) {}
  @available(
    *, unavailable,
    message: """
      a weak or unowned property must refer to an @Archivable class; \
      mark the class @Archivable, or the property @NotArchived
      """
  )
  @_disfavoredOverload public static func reference<Value>(_: Value) {}

  public static func existential(_: some Archivable & AnyObject) {}
  @available(
    *, unavailable,
    message: """
      a property's protocol must inherit from AnyObject and Archivable; \
      add those, or mark the property @NotArchived
      """
  )
  @_disfavoredOverload public static func existential<Value>(_: Value) {}
}
