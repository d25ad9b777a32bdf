/// Options whose values are numbers.
extension Arguments {
  /// As in `500ms`, `30s` or `5m`.
  func duration(_ option: Option) throws(Failure) -> Duration? {
    let units: [String: Double] = ["ms": 0.001, "s": 1, "m": 60, "h": 3600]
    return try quantity(option, units: units, example: "a duration such as 500ms, 30s or 5m").map(
      Duration.seconds)
  }

  /// As in `64KB` or `2MB`, where a KB is 1,024 bytes.
  func size(_ option: Option) throws(Failure) -> Int? {
    let units: [String: Double] = ["": 1, "b": 1, "kb": 0x1p10, "mb": 0x1p20, "gb": 0x1p30]
    return try quantity(option, units: units, example: "a size such as 64KB or 2MB").map { Int($0) }
  }

  func count(_ option: Option, atLeast least: Int) throws(Failure) -> Int? {
    guard let text = self[option] else { return nil }
    guard let count = Int(text), count >= least else {
      throw Failure("--\(option.name) needs a whole number of at least \(least), and not '\(text)'")
    }
    return count
  }

  private func quantity(_ option: Option, units: [String: Double], example: String) throws(Failure)
    -> Double?
  {
    guard let text = self[option] else { return nil }
    let digits = text.prefix { $0.isNumber || $0 == "." }
    let unit = text.dropFirst(digits.count).drop { $0 == " " }.lowercased()
    guard let number = Double(digits), let factor = units[unit], number * factor < 0x1p50 else {
      throw Failure("--\(option.name) needs \(example), and not '\(text)'")
    }
    return number * factor
  }
}
