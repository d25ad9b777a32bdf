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
    guard self >= 1024 else { return counting("byte") }
    var (amount, units) = (Double(self) / 1024, ["KB", "MB", "GB", "TB"][...])
    while amount >= 1023.5, units.count > 1 { (amount, units) = (amount / 1024, units.dropFirst()) }
    let number = amount < 9.95 ? "\((amount * 10).rounded() / 10)" : Int(amount.rounded()).grouped
    return "\(number) \(units[units.startIndex])"
  }
}
