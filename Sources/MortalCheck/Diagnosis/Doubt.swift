/// An innocent explanation, which makes a finding only suspect.
struct Doubt: ExpressibleByStringInterpolation {
  static let onlyInTests = Doubt("only a test does this", isAboutTests: true)
  static let handleEscapes: Doubt = "its handle is passed on, and other code may stop it"

  let text: String
  let isAboutTests: Bool

  init(_ text: String, isAboutTests: Bool = false) {
    self.text = text
    self.isAboutTests = isAboutTests
  }

  init(stringLiteral text: String) { self.init(text) }

  static func mayBeImmortal(_ owner: String) -> Doubt { "\(owner) may be meant to last for ever" }

  /// For a release that can run, and is not sure to end the leak.
  static func partlyEnded(by release: Release) -> Doubt {
    let site = release.point.shortText
    return release.action.isPartial
      ? "\(site) removes some elements, and may in time remove each"
      : "\(site) ends it, though only on some paths"
  }
}

extension Step {
  /// Why this reference may end by itself.
  var doubt: Doubt? {
    if case .subscription(_, .unknown, _) = kind {
      return "a subscription lets go of its closures if its publisher finishes"
    }
    if property?.fact.traits.contains(.state) == true {
      return "SwiftUI may let go of a view's state when the view goes"
    }
    return (frameworkRow?.doubt ?? frameworkField?.doubt).map { Doubt($0) }
  }
}
