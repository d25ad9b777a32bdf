/// What a function's `Bool` parameters must be for some of its code to run.
struct Condition {
  /// A bit for each parameter.
  private var (mustBeTrue, mustBeFalse): (UInt16, UInt16) = (0, 0)

  var isPossible: Bool { mustBeTrue & mustBeFalse == 0 }

  var terms: [(parameter: Int, value: Bool)] {
    guard mustBeTrue | mustBeFalse != 0 else { return [] }
    return (0..<UInt16.bitWidth).filter { (mustBeTrue | mustBeFalse) >> $0 & 1 != 0 }
      .map { ($0, mustBeTrue >> $0 & 1 != 0) }
  }

  func and(_ parameter: Int, is value: Bool) -> Condition {
    var both = self
    if value { both.mustBeTrue |= 1 << parameter } else { both.mustBeFalse |= 1 << parameter }
    return both
  }

  func and(_ other: Condition) -> Condition {
    var both = self
    both.mustBeTrue |= other.mustBeTrue
    both.mustBeFalse |= other.mustBeFalse
    return both
  }
}
