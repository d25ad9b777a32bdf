/// The values that a function's `Bool` parameters must have for some of its code to run.
///
/// It has a bit for each of the first 16 parameters. A later parameter rules nothing out.
struct Condition {
  private var mustBeTrue: UInt16 = 0
  private var mustBeFalse: UInt16 = 0

  var isPossible: Bool { mustBeTrue & mustBeFalse == 0 }

  /// Each parameter that matters, with the value that it must have.
  var terms: [(parameter: Int, value: Bool)] {
    var terms: [(parameter: Int, value: Bool)] = []
    var remaining = mustBeTrue | mustBeFalse
    while remaining != 0 {
      let parameter = remaining.trailingZeroBitCount
      let bit: UInt16 = 1 << parameter
      terms.append((parameter, mustBeTrue & bit != 0))
      remaining &= ~bit
    }
    return terms
  }

  func and(_ parameter: Int, is value: Bool) -> Condition {
    var both = self
    if value {
      both.mustBeTrue |= 1 << parameter
    } else {
      both.mustBeFalse |= 1 << parameter
    }
    return both
  }

  func and(_ other: Condition) -> Condition {
    var both = self
    both.mustBeTrue |= other.mustBeTrue
    both.mustBeFalse |= other.mustBeFalse
    return both
  }
}
