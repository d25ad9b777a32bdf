import Foundation

/// The Swift values that Foundation archives as objects of its own classes.
enum FoundationValue {
  private static let types: [Any.Type] = [
    CGPoint.self, CGSize.self, CGRect.self, NSRange.self, Range<Int>.self, TimeZone.self,
    Locale.self,
  ]

  /// Whether a `Codable` type is one that ``read(_:)`` gives.
  static func hasClass(for type: Any.Type) -> Bool { types.contains { $0 == type } }

  /// The point, size, rectangle, range, time zone or locale that an object of Foundation holds.
  static func read(_ archived: ArchivedValue) -> Any? {
    switch archived.className {
    case "NSValue": geometry(in: archived)
    case "NSTimeZone": archived.value(for: "NS.name")?.string.flatMap { TimeZone(identifier: $0) }
    case "NSLocale": archived.value(for: "NS.identifier")?.string.map { Locale(identifier: $0) }
    default: nil
    }
  }

  /// What ``read(_:)`` gave, as the type of a property.
  static func converting<Value>(_ value: Any, to type: Value.Type) -> Value? {
    guard type == Range<Int>.self, let range = value as? NSRange else { return value as? Value }
    let (end, overflows) = range.location.addingReportingOverflow(range.length)
    guard range.location != NSNotFound, range.length >= 0, !overflows else { return nil }
    return (range.location..<end) as? Value
  }

  /// The object that Foundation would archive in place of a value.
  static func object(for value: Any) -> AnyObject {
    switch value {
    #if os(macOS) || !canImport(Darwin)
      case let point as CGPoint: NSValue(point: point)
      case let size as CGSize: NSValue(size: size)
      case let rectangle as CGRect: NSValue(rect: rectangle)
    #endif
    case let range as NSRange: NSValue(range: range)
    case let range as Range<Int>: NSValue(range: NSRange(range))
    case let number as Decimal: NSDecimalNumber(decimal: number)
    default: value as AnyObject
    }
  }

  /// Refuses a time zone that its name, which is all that a file holds of it, does not give back.
  static func checkTimeZone(_ value: Any) throws(ArchiveError) {
    let now = Date()
    let name: String
    let offset: Int
    if let zone = value as? NSTimeZone {
      name = zone.name
      offset = zone.secondsFromGMT(for: now)
    } else if let zone = value as? TimeZone {
      name = zone.identifier
      offset = zone.secondsFromGMT(for: now)
    } else {
      return
    }
    guard TimeZone(identifier: name)?.secondsFromGMT(for: now) != offset else { return }
    throw ArchiveError(
      .unsupported,
      "a time zone is stored as its name, and '\(name)' does not give back this one's \(offset) "
        + "seconds from GMT; use whole minutes, or store the seconds as a number")
  }

  /// `NS.special` says what an `NSValue` holds: 1 a point, 2 a size, 3 a rectangle, 4 a range.
  private static func geometry(in value: ArchivedValue) -> Any? {
    switch value.value(for: "NS.special")?.int {
    case 1:
      return numbers(2, in: value.value(for: "NS.pointval")).map { CGPoint(x: $0[0], y: $0[1]) }
    case 2:
      return numbers(2, in: value.value(for: "NS.sizeval")).map {
        CGSize(width: $0[0], height: $0[1])
      }
    case 3:
      return numbers(4, in: value.value(for: "NS.rectval")).map {
        CGRect(x: $0[0], y: $0[1], width: $0[2], height: $0[3])
      }
    case 4:
      guard let location = value.value(for: "NS.rangeval.location")?.int,
        let length = value.value(for: "NS.rangeval.length")?.int
      else { return nil }
      return NSRange(location: location, length: length)
    default: return nil
    }
  }

  /// The numbers in a text such as `{{0, 0}, {640, 480}}`, if it has just so many and nothing else.
  private static func numbers(_ count: Int, in text: ArchivedValue?) -> [Double]? {
    guard let text = text?.string, text.utf8.count < 2000 else { return nil }
    let words = text.split { "{}, ".contains($0) }
    let numbers = words.compactMap { Double($0) }
    return words.count == count && numbers.count == count ? numbers : nil
  }
}
