import Foundation

/// The classes that archive themselves through `NSCoding`.
enum CodingClass {
  /// The classes of Foundation that a file may name although the program does not. The initialisers
  /// of some others, such as `NSNotification`, trap even on what they wrote themselves.
  private static let trustedFoundationClasses: [AnyClass] = [
    NSIndexSet.self, NSMutableIndexSet.self, NSIndexPath.self, NSAttributedString.self,
    NSMutableAttributedString.self, NSCharacterSet.self, NSMutableCharacterSet.self,
    NSDateComponents.self, NSCalendar.self, NSError.self,
  ]

  /// The `NSCoding` classes that are found by their names alone.
  static let findable: [AnyClass] =
    trustedFoundationClasses + LoadedTypes.classes.filter { conforms($0) && !isFoundations($0) }

  static func conforms(_ type: AnyClass) -> Bool { type is any NSCoding.Type }

  /// Whether a class is Foundation's own. On Apple's platforms those have no module.
  static func isFoundations(_ type: AnyClass) -> Bool {
    !TypeName.qualified(type).contains(".")
      || ["Foundation", "__C"].contains(TypeName.module(of: type))
  }

  /// The name that `NSKeyedArchiver` gives a class.
  static func name(of type: AnyClass) -> String {
    #if canImport(ObjectiveC)
      if let given = NSKeyedArchiver.className(for: type) { return given }
    #else
      if let given = NSKeyedArchiver.classNameForClass(type) { return given }
    #endif
    let name = TypeName.qualified(type)
    return isFoundations(type) ? TypeName.nested(name) : name
  }

  /// The names of a class and its superclasses.
  static func names(of type: AnyClass) -> [String] {
    sequence(first: type, next: _getSuperclass).map(name)
  }

  /// The class that the program has told `NSKeyedUnarchiver` to make for a name.
  static func registered(as name: String) -> AnyClass? {
    NSKeyedUnarchiver.class(forClassName: name)
  }

  /// The collections and values that are coded by hand, and not by their own `NSCoding` methods.
  private static let valueClasses: [AnyClass] = [
    NSArray.self, NSDictionary.self, NSSet.self, NSOrderedSet.self, NSString.self, NSData.self,
    NSDate.self, NSURL.self, NSUUID.self, NSNull.self, NSValue.self, NSTimeZone.self, NSLocale.self,
  ]

  /// Whether a class is one of Foundation's collections or values, or a subclass of one.
  static func isKindOfValue(_ type: AnyClass) -> Bool {
    sequence(first: type, next: _getSuperclass).contains { ancestor in
      valueClasses.contains { $0 == ancestor }
    }
  }
}
