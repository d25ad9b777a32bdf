extension Nib {
  /// An object that the file describes, or a placeholder for one that exists already.
  public struct Object: Sendable {
    /// Its position in ``Nib/objects``, by which others refer to it.
    public internal(set) var index = 0
    /// The id that the file gives it, or its number in a compiled file. No two are the same.
    public internal(set) var id: String
    public internal(set) var role = Role.object
    /// The framework's class, such as `UILabel`.
    public internal(set) var stockClass: String
    /// The class that takes the place of the stock one, without its module.
    public internal(set) var customClass: String?
    public internal(set) var module: String?
    /// The name that the author gave it in the editor.
    public internal(set) var label: String?
    /// What code asks for it by: a storyboard, reuse or placeholder identifier.
    public internal(set) var identifier: String?
    /// The position of the object that contains it.
    public internal(set) var parent: Int?
    /// Its scene's position in ``Nib/scenes``.
    public internal(set) var scene: Int?
    /// Whether it is a pattern for cells, which loading the file does not make.
    public internal(set) var isPrototype = false
    /// The user-defined runtime attributes.
    public internal(set) var attributes: [Attribute] = []
    /// Where it starts, if the file is a xib or a storyboard.
    public internal(set) var line: Int?

    package internal(set) var traits: Traits = []

    /// The custom class, or else the stock one.
    public var className: String { customClass ?? stockClass }
    public var isTopLevel: Bool { parent == nil && role == .object }

    /// As in `File's Owner` or `UILabel "Title"`.
    package var name: String {
      role.title ?? (label ?? identifier).map { "\(className) \"\($0)\"" } ?? className
    }
  }

  /// Whether an object is made by loading, or else what it stands for.
  public struct Role: Hashable, Sendable, CustomStringConvertible {
    public static let object = Role(description: "object")
    public static let owner = Role(description: "owner")
    public static let firstResponder = Role(description: "firstResponder")
    public static let application = Role(description: "application")
    /// An object that the caller supplies under its ``Nib/Object/identifier``.
    public static let external = Role(description: "external")
    /// The end of an unwind segue.
    public static let exit = Role(description: "exit")
    /// A scene that is in another file.
    public static let sceneReference = Role(description: "sceneReference")
    /// The storyboard itself, to which the compiler connects each scene.
    public static let storyboard = Role(description: "storyboard")

    public let description: String

    /// What the editor calls the placeholder, if all of its kind have one name.
    package var title: String? {
      switch self {
      case .owner: "File's Owner"
      case .firstResponder: "First Responder"
      case .application: "Application"
      case .exit: "Exit"
      case .storyboard: "Storyboard"
      default: nil
      }
    }
  }

  /// A value that loading assigns to a key path of an object.
  public struct Attribute: Hashable, Sendable {
    public let keyPath: String
    /// The editor's name for the type, such as `boolean`, `number`, `string`, `color` or `rect`.
    public let type: String
    /// As in `true`, `16`, `Hello` or `{0, 10}`. An image or a color gives its name, if it has one.
    public let value: String?
  }

  /// What a file says of an object that makes the framework keep or release it.
  package struct Traits: OptionSet, Sendable {
    package static let visibleAtLaunch = Traits(rawValue: 1)
    package static let releasedWhenClosed = Traits(rawValue: 2)
    package static let mainMenu = Traits(rawValue: 4)
    /// Loading yields the framework's one instance.
    package static let shared = Traits(rawValue: 8)

    package let rawValue: UInt8

    package init(rawValue: UInt8) { self.rawValue = rawValue }
  }
}
