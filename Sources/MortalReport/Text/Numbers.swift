extension Int {
  /// As in `1,000`.
  package var grouped: String {
    let digits = String(magnitude)
    let marked = digits.enumerated().map { position, digit in
      position > 0 && (digits.count - position) % 3 == 0 ? ",\(digit)" : "\(digit)"
    }
    return (self < 0 ? "-" : "") + marked.joined()
  }

  /// As in `1 object` and `2,000 objects`.
  package func counting(_ noun: String) -> String { "\(grouped) \(noun)\(self == 1 ? "" : "s")" }

  /// As in `96 bytes`, `1.5 KB` and `78 KB`, where a KB is 1,024 bytes.
  package var asByteCount: String {
    guard self >= 0 else { return "-" + (-self).asByteCount }
    guard self >= 1024 else { return counting("byte") }
    let units = ["KB", "MB", "GB", "TB"]
    var amount = Double(self) / 1024
    var unit = 0
    // From 1023.5 upwards, rounding would print "1,024 KB".
    while amount >= 1023.5, unit + 1 < units.count {
      amount /= 1024
      unit += 1
    }
    let number = amount < 9.95 ? "\((amount * 10).rounded() / 10)" : Int(amount.rounded()).grouped
    return "\(number) \(units[unit])"
  }
}

extension UInt {
  /// As in `0x7f3a10`.
  var asAddress: String { "0x" + String(self, radix: 16) }
}

extension UInt64 {
  /// The number in hexadecimal, with zeros in front up to `count` digits.
  func hexadecimal(digits count: Int) -> String {
    let digits = String(self, radix: 16)
    return String(repeating: "0", count: Swift.max(0, count - digits.count)) + digits
  }
}
