import MortalHeap
import MortalReport

/// Why an object is alive, as the helper tells it.
struct Explanation: Codable, Hashable, Sendable {
  /// `nil` if the heap could not be read.
  var cause: Survival.Cause?
  /// The chain and its fix, or else the reason why there is none.
  var lines: [String]

  init(missingBecause reason: some CustomStringConvertible) {
    lines = ["   No chain is shown, because \(reason)."]
  }

  init(_ survival: Survival, directory: String) {
    cause = survival.cause
    let format = TextFormat(usesColor: false)
    lines = format.drawing(of: survival.chain.relative(to: directory))
    if let tail = survival.tail {
      lines += ["   and from the cycle:"] + format.drawing(of: tail.relative(to: directory))
    }
    lines.append("   fix: " + survival.fix.text.asPlainText)
  }
}
