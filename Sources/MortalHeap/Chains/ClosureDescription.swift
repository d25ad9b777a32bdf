import MortalReport

/// What is known about the code of a closure.
struct ClosureDescription {
  /// `nil` if the program has no symbol for it.
  var function: FunctionName?
  /// For `object.method`, the method, as in `scroll(isWrapped:)`.
  var boundMethod: String?
  var location: SourceLocation?
  /// Lists of variables that may be what it captures, in order. The likeliest list comes first.
  var captureLists: [[String]] = []
  /// False only if its captures are known, and `self` is not among them.
  var mayCaptureSelf = true
  var isToolchain = false
  /// What the program was built without that would have told more, and how to get it.
  var gaps: [String] = []

  var isBoundMethod: Bool { function?.kind == .methodReference || boundMethod != nil }

  /// The name of a capture, if some list has just as many names as its context has captures.
  func name(of capture: Place.Capture) -> String? {
    captureLists.first { $0.count == capture.count }?[capture.index]
  }

  /// As in `closure in Connection.start(_:)`.
  var title: String {
    guard let function else { return "closure" }
    let place = function.enclosing.map { " in \($0)" } ?? " in top-level code"
    return switch function.kind {
    case .closure, .thunk: "closure" + place
    case .localFunction(let name): "local function \(name)" + place
    case .methodReference: "bound method" + (boundMethod.map { " \($0)" } ?? "") + place
    case .function: "bound method \(function.member ?? "")"
    }
  }
}
