/// An innocent explanation, which makes a finding only suspect.
struct Doubt: ExpressibleByStringInterpolation {
  static let onlyInTests = Doubt("this happens only in a test", isAboutTests: true)
  static let handleEscapes: Doubt =
    "the timer, token or task is passed to other code, which may stop it"

  let text: String
  let isAboutTests: Bool

  init(_ text: String, isAboutTests: Bool = false) {
    self.text = text
    self.isAboutTests = isAboutTests
  }

  init(stringLiteral text: String) { self.init(text) }

  static func mayBeImmortal(_ owner: String) -> Doubt {
    "\(owner) may be meant to live as long as the app"
  }

  static func runsOnce(for owner: String) -> Doubt {
    "this code runs only to set up \(owner), which may live as long as the app"
  }

  /// For a release that can run, and is not sure to end the leak.
  static func about(_ cure: ReleaseFinder.Cure, by release: Release) -> Doubt {
    let site = release.point.shortText
    let deinitNoun = release.point.function.file.deinitNoun
    switch cure {
    case .uncalled:
      return "\(site) would end the leak, but no code was found that calls it"
    case .otherKey:
      return "\(site) removes a handler, but seemingly under another name"
    case .partial where release.action.isPartial:
      return "\(site) removes single elements, and may remove all of them in time"
    case .partial:
      return "\(site) ends the leak, but only under some condition"
    case .onEvent:
      return "\(site) ends the leak, but only if some event happens before the screen closes"
    case .onRequest, .full:
      return
        "\(site) ends the leak if it runs; the same clean-up in \(deinitNoun) suggests that it may not"
    }
  }
}

extension Step {
  /// Why this reference may not exist, or may end by itself.
  var doubt: Doubt? {
    if case .ownership = kind { return "the delegate may not own the object that calls it" }
    if isAssumed {
      return property == nil
        ? "the view is assumed to be one of its owner's subviews"
        : "the property has the right type, but may hold another object"
    }
    if case .subscription(_, .unknown, _) = kind {
      return "the publisher may finish, and the subscription then releases its closures"
    }
    if property?.fact.traits.contains(.state) == true {
      return "SwiftUI may release a view's state when the view is removed"
    }
    return (frameworkRow?.doubt ?? frameworkField?.doubt).map { Doubt($0) }
  }
}
