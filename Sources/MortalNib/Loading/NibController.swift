/// An owner that loads its nib on first use, and keeps the top-level objects as long as it lives.
///
/// With one, objects live and die alike under every policy, and there is nothing to release.
/// Subclass it for further outlets and actions, and begin its ``members`` with `super.members`.
open class NibController: NibObject {
  open override var members: [NibMember] {
    [outlet("view", \.loadedView), outlet("window", \.loadedWindow)]
  }

  /// Whether the nib has been loaded, or is being loaded.
  public private(set) final var isLoaded = false

  private let nib: Nib
  private let loader: NibLoader
  private let externalObjects: [String: NibObject]
  private var loadedView, loadedWindow: NibObject?
  private var loaded: [NibObject] = []

  /// Creates a controller, which retains the external objects and has not yet loaded anything.
  public init(nib: Nib, loader: NibLoader, externalObjects: [String: NibObject] = [:]) {
    self.nib = nib
    self.loader = loader
    self.externalObjects = externalObjects
  }

  /// The object of the owner's `view` outlet. Asking loads the nib.
  public final var view: NibObject? {
    get throws {
      try loadIfNeeded()
      return loadedView
    }
  }

  /// The object of the owner's `window` outlet. Asking loads the nib.
  public final var window: NibObject? {
    get throws {
      try loadIfNeeded()
      return loadedWindow
    }
  }

  /// Asking loads the nib. The array is empty while its objects are being woken.
  public final var topLevelObjects: [NibObject] {
    get throws {
      try loadIfNeeded()
      return loaded
    }
  }

  /// Loads the nib unless that has been done. After a failure, the next call tries again.
  public final func loadIfNeeded() throws {
    guard !isLoaded else { return }
    // An object that asks for the view on waking must not start a second load.
    isLoaded = true
    do {
      loaded = try loader.load(nib, owner: self, externalObjects: externalObjects)
    } catch {
      isLoaded = false
      throw error
    }
    for object in loaded { object.releaseExtraRetain() }
    didLoad()
  }

  /// Called once, after the nib is loaded.
  open func didLoad() {}
}
