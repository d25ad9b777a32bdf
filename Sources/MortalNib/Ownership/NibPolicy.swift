/// A platform's rules for setting outlets and for owning top-level objects.
///
/// The call that loads a nib picks the rules, not the file: one Mac xib may be loaded by either
/// Mac policy.
public struct NibPolicy: Hashable, Sendable, CustomStringConvertible {
  /// UIKit, which sets outlets by key-value coding and keeps no top-level object.
  public static let iOS = NibPolicy(
    description: "ios", platforms: [.iOS, .tvOS, .watchOS], usesKeyValueCoding: true,
    retainsTopLevelObjects: false)

  /// AppKit's calls from before OS X 10.8, such as `+[NSBundle loadNibNamed:owner:]`.
  public static let legacyMac = NibPolicy(
    description: "legacy-mac", platforms: [.macOS], usesKeyValueCoding: false,
    retainsTopLevelObjects: true)

  /// AppKit's calls from OS X 10.8 on, such as `NSNib.instantiate(withOwner:topLevelObjects:)`.
  public static let modernMac = NibPolicy(
    description: "modern-mac", platforms: [.macOS], usesKeyValueCoding: false,
    retainsTopLevelObjects: false)

  public static let all = [iOS, legacyMac, modernMac]

  public let description: String

  /// The platforms whose files are really loaded this way.
  package let platforms: [Nib.Platform]
  private let usesKeyValueCoding: Bool

  /// Whether each top-level object carries an extra retain, which the caller must release.
  public let retainsTopLevelObjects: Bool

  /// Whether a variable that is set directly retains its object.
  public var variablesRetain: Bool { usesKeyValueCoding }

  /// Whether an outlet that a class lacks goes to its undefined-key hook. If not, it is logged.
  public var usesUndefinedKeyHook: Bool { usesKeyValueCoding }

  /// Whether the owner is woken along with the objects that were made.
  public var wakesOwner: Bool { isAppKit }

  package var isAppKit: Bool { platforms.contains(.macOS) }

  /// The variables that are tried, in order, for an outlet that has no setter.
  public func variableNames(forOutlet name: String) -> [String] {
    guard usesKeyValueCoding else { return [name] }
    return ["_" + name, "_is" + name.capitalizedFirst, name, "is" + name.capitalizedFirst]
  }
}
