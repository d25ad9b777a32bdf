/// What becomes of a top-level object once its nib is loaded, as far as the file can show.
package struct Verdict: Sendable {
  package enum Fate: String, Sendable {
    /// The framework, or another object of the file, keeps it.
    case kept
    /// Only outlets of the app's own classes lead to it, and their declarations decide.
    case keptIfStrong
    /// Nothing in the file keeps it, so it is freed unless the caller does.
    case freedUnlessKept
    /// It carries the extra retain of the legacy Mac calls.
    case leakedUnlessReleased
  }

  package enum Keeper: Equatable, Sendable {
    case extraRetain
    /// The application, which keeps what is in its main nib until the process ends.
    case application
    /// The framework, whose shared instance it is.
    case framework
    /// AppKit, for as long as the window is on screen.
    case screen
    /// Whatever shows the scene of which it is the controller.
    case presenter
    /// The controller of its scene, at this position in the nib's objects.
    case sceneController(Int)
    /// The window, at this position, of which it is a drawer.
    case window(Int)
    /// The connection at this position, which may retain or certainly does.
    case connection(Int, isCertain: Bool)

    package var isCertain: Bool {
      if case .connection(_, let isCertain) = self { isCertain } else { true }
    }
  }

  /// A position in the nib's objects.
  package let object: Int
  package let fate: Fate
  package let keepers: [Keeper]
  /// The positions of the connections that lead to it and certainly do not keep it.
  package let unretainedBy: [Int]
}
