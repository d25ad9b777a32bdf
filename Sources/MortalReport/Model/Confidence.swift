/// How sure a finding is.
package enum Confidence: String, Comparable, CaseIterable, Sendable {
  /// Legal, but often a mistake.
  case suspect
  /// It rests on a guess, and a second, independent sign agrees.
  case probable
  /// Typed strong references account for every count.
  case proved

  package static func < (left: Self, right: Self) -> Bool {
    allCases.firstIndex(of: left) ?? 0 < allCases.firstIndex(of: right) ?? 0
  }
}
