/// Dates as text, such as `2026-12-25T09:30:00Z`, to and from seconds since the start of 2001.
enum XMLDate {
  /// From the year 1 to the year 9999, which is all that the form can hold.
  private static let range = -63_114_076_800.0...252_423_993_599

  static func text(_ seconds: Double) -> String? {
    guard range.contains(seconds) else { return nil }
    return Date(timeIntervalSinceReferenceDate: seconds).formatted(.iso8601)
  }

  static func seconds(_ text: String) -> Double? {
    // Foundation's parser overflows on a long run of digits.
    let digits = UInt8(ascii: "0")...UInt8(ascii: "9")
    let shape = text.utf8.lazy.map { digits.contains($0) ? digits.lowerBound : $0 }
    guard shape.elementsEqual("0000-00-00T00:00:00Z".utf8) else { return nil }
    return (try? Date(text, strategy: .iso8601))?.timeIntervalSinceReferenceDate
  }
}
