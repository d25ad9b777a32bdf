import MortalReport
import MortalRuntime

/// What is known about each piece of code that a report mentions.
package typealias CodeDescriptions = [CodeSite: CodeDescription]

/// What is known about the code of a closure. A frame or a class has only a name and lines.
package struct CodeDescription {
  /// `nil` if the program has no symbol for it.
  package var function: FunctionName?
  /// For `object.method`, the method, as in `scroll(isWrapped:)`.
  package var boundMethod: String?
  /// A local function that a closure calls, and whose captures it therefore has too.
  package var localCallee: String?
  /// For ``CodeSite/sleep``, the functions of the program that call it.
  package var callers: [String] = []
  package var location: SourceLocation?
  /// Lists of variables that may be what it captures, in order. The likeliest list comes first.
  package var captureLists: [[String]] = []
  /// False only if its captures are known, and `self` is not among them.
  package var mayCaptureSelf = true
  /// Whether its one capture may be a struct that holds only an object. Memory shows just the
  /// object.
  package var mayCaptureWrapper = false
  package var isToolchain: Bool
  /// Set by ``Authorship``.
  package internal(set) var isDependency = false
  /// For a class, the line of each stored property, which is in the file of its `location`.
  package var propertyLines: [String: Int] = [:]
  /// For a frame of a stack, the functions that run there, innermost first. Inlining makes several.
  package var calls: [Call] = []
  /// What the program was built without that would have told more, and how to get it.
  package var notes: [String] = []

  package init(
    function: FunctionName? = nil, location: SourceLocation? = nil, isToolchain: Bool = false
  ) {
    self.function = function
    self.location = location
    self.isToolchain = isToolchain
  }

  package var author: Author { isToolchain ? .toolchain : isDependency ? .dependency : .user }

  package var isBoundMethod: Bool { function?.kind == .methodReference || boundMethod != nil }

  /// The name of a capture, if some list has just as many names as its context has captures.
  package func name(of capture: Capture) -> String? {
    captureLists.first { $0.count == capture.count }?[capture.index]
  }

  /// What names it in every build. A line does not, and only some builds know the bound method.
  ///
  /// Fingerprints are made from this text, and people store those. So it must never change, however
  /// the closure is worded in a report.
  package var fingerprintKey: String {
    guard let function else { return "closure" }
    let scope = function.enclosing ?? "top-level code"
    return switch function.kind {
    case .closure, .thunk: "closure in \(scope)"
    case .localFunction(let name): "local function \(name) in \(scope)"
    case .methodReference: "bound method in \(scope)"
    case .function: "bound method \(function.member ?? "")"
    }
  }
}
