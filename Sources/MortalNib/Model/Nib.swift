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
