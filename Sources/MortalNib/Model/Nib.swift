/// The objects and connections of an Interface Builder file, whatever its format.
///
///     let nib = try Nib(contentsOf: url)
///     for outlet in nib.connections where outlet.kind == .outlet {
///       print(nib.objects[outlet.source].className, outlet.label)
///     }
///
/// A nib is only a description. ``NibLoader`` makes objects from it.
public struct Nib: Sendable {
  /// How the file was stored. Later versions may add more.
  public struct Format: Hashable, Sendable, CustomStringConvertible {
    /// A xib from Xcode 5 or later.
    public static let xib = Format(description: "xib")
    public static let storyboard = Format(description: "storyboard")
    /// A xib from Xcode 3 or 4.
    public static let xibArchive = Format(description: "xib-archive")
    /// A nib compiled to `NIBArchive`.
    public static let nibArchive = Format(description: "nibarchive")
    public static let keyedBinary = Format(description: "keyed-bplist")
    public static let keyedXML = Format(description: "keyed-xmlplist")
    /// A `.storyboardc` folder, opened by itself or by its `Info.plist`.
    public static let compiledStoryboard = Format(description: "storyboardc-info")

    public let description: String
  }

  /// The system that the file was made for. Later versions may add more.
  public struct Platform: Hashable, Sendable, CustomStringConvertible {
    public static let iOS = Platform(description: "ios")
    public static let macOS = Platform(description: "macos")
    public static let tvOS = Platform(description: "tvos")
    public static let watchOS = Platform(description: "watchos")

    public let description: String
  }

  /// A controller of a storyboard, with the objects beside it.
  public struct Scene: Sendable {
    /// The storyboard identifier, if the scene has one.
    public internal(set) var identifier: String?
    /// The controller's position in ``Nib/objects``, or that of a reference to another storyboard.
    public internal(set) var controller: Int?
    /// Whether the storyboard starts here.
    public internal(set) var isInitial = false
  }

  /// A nib that the compiler put inside another, which is how it stores a prototype cell.
  package struct Embedded: Sendable {
    package let identifier: String?
    package let nib: Nib
  }

  public internal(set) var format: Format
  public internal(set) var platform: Platform
  /// Every object and placeholder. Each is followed directly by all that it contains.
  public internal(set) var objects: [Object] = []
  public internal(set) var connections: [Connection] = []
  /// Empty unless this is a storyboard.
  public internal(set) var scenes: [Scene] = []
  /// The faults that reading passed over, such as a connection to a missing object.
  public internal(set) var warnings: [NibError] = []

  package internal(set) var embedded: [Embedded] = []
  package internal(set) var file: String?
  /// Gives one scene, if the reader can do better than cutting it out of the whole.
  var readScene: (@Sendable (Int) -> Nib?)?

  /// The objects that nothing in the file contains, less the placeholders.
  public var topLevelObjects: [Object] { objects.filter(\.isTopLevel) }

  /// The placeholder for File's Owner, which a storyboard does not have.
  public var owner: Object? { objects.first { $0.role == .owner } }

  /// The controller that keeps `object` because it lies loose in the controller's scene.
  package func sceneController(keeping object: Object) -> Int? {
    guard object.isTopLevel, let controller = object.scene.flatMap({ scenes[$0].controller }),
      controller != object.index, objects[controller].isTopLevel
    else { return nil }
    return controller
  }
}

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
    /// For a reference to a scene, the names that it gives of the storyboard and of the scene.
    package internal(set) var referencedNames: [String] = []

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

  /// What a file says of an object that changes how the framework treats it.
  package struct Traits: OptionSet, Sendable {
    package static let visibleAtLaunch = Traits(rawValue: 1)
    package static let releasedWhenClosed = Traits(rawValue: 2)
    package static let mainMenu = Traits(rawValue: 4)
    /// Loading yields the framework's one instance.
    package static let shared = Traits(rawValue: 8)
    /// It is hidden or disabled, until some code changes that.
    package static let inactive = Traits(rawValue: 16)

    package let rawValue: UInt8

    package init(rawValue: UInt8) { self.rawValue = rawValue }
  }
}

extension Nib {
  /// A line that the author drew from one object to another.
  public struct Connection: Sendable {
    /// The kinds of connection. One that a later Xcode adds has the name of its element.
    public struct Kind: Hashable, Sendable, CustomStringConvertible {
      public static let outlet = Kind(description: "outlet")
      public static let outletCollection = Kind(description: "outletCollection")
      public static let action = Kind(description: "action")
      public static let binding = Kind(description: "binding")
      public static let segue = Kind(description: "segue")

      public let description: String

      package var isOutlet: Bool { self == .outlet || self == .outletCollection }
    }

    public let kind: Kind
    /// An outlet's property, an action's selector, a binding's name or a segue's identifier.
    public let label: String
    /// A position in ``Nib/objects``: the holder of an outlet, or the control of an action.
    public internal(set) var source: Int
    /// Positions in ``Nib/objects``. Only a compiled outlet collection has more than one.
    public internal(set) var destinations: [Int]
    /// A binding's key path, an action's event or a segue's kind.
    public internal(set) var detail: String?
    /// Where it is, if the file is a xib or a storyboard.
    public internal(set) var line: Int?

    /// The first of ``destinations``, which is never empty.
    public var destination: Int { destinations[0] }

    /// The same connection between other positions.
    func renumbered(_ position: (Int) -> Int) -> Connection {
      var connection = self
      connection.source = position(source)
      connection.destinations = destinations.map(position)
      return connection
    }
  }
}
