import MortalSystem

/// Makes the objects of a nib, connects them and wakes them, under one platform's rules.
///
///     var loader = NibLoader(policy: .iOS)
///     loader.register(Panel.init)
///     let objects = try loader.load(nib, owner: inspector)
///
/// The objects hold real Swift references to each other, and draw nothing.
public struct NibLoader {
  public var policy: NibPolicy

  /// Takes each fault that loading passes over. The default writes it to standard error.
  public var log: (NibError) -> Void = { fault in
    let text = "\(fault)".unicodeScalars.map {
      $0.properties.generalCategory == .control ? " " : $0
    }
    let line = Array("warning: \(String(String.UnicodeScalarView(text)))\n".utf8)
    _ = write(STDERR_FILENO, line, line.count)
  }

  private var makers: [String: () throws -> NibObject] = [:]

  public init(policy: NibPolicy) { self.policy = policy }

  /// Has `make` called for each object of a class, in place of making a stand-in.
  ///
  /// - Parameters:
  ///   - make: Returns a new object each time, as `Panel.init` does.
  ///   - name: The class's name in nibs, with or without its module. It may be a stock class, such
  ///     as `UIButton`. The default is the name of the Swift class.
  public mutating func register<Object: NibObject>(
    _ make: @escaping () throws -> Object, as name: String? = nil
  ) {
    makers[name ?? "\(Object.self)"] = make
  }

  /// Loads a nib, or all the scenes of a storyboard, and returns the top-level objects.
  ///
  /// The loader keeps no object. Under ``NibPolicy/legacyMac``, each one returned lives until its
  /// ``NibObject/releaseExtraRetain()`` is called. If this throws, no outlet has been set, and the
  /// objects that were made are freed.
  ///
  /// - Parameters:
  ///   - nib: What to load.
  ///   - owner: File's Owner. Without one, its connections are left out.
  ///   - externalObjects: The objects for other placeholders, by their identifiers. The Mac's
  ///     application is `NSApplication`.
  @discardableResult
  public func load(_ nib: Nib, owner: NibObject? = nil, externalObjects: [String: NibObject] = [:])
    throws -> [NibObject]
  {
    let instances = try instances(of: nib, owner: owner, externalObjects: externalObjects)
    let wiring = try Wiring(of: nib, instances: instances, owner: owner, policy: policy)

    // Nothing can fail from here on.
    let made = nib.objects.compactMap { $0.role == .object ? instances.objects[$0.index] : nil }
    let topLevel = nib.topLevelObjects.compactMap { instances.objects[$0.index] }
    instances.assemble(nib)
    let faults = nib.warnings + wiring.faults + made.flatMap { $0.applyAttributes() }
    for fault in faults { log(fault.located(in: nib.file)) }
    for step in wiring.steps { step() }
    if policy.retainsTopLevelObjects { for object in topLevel { object.addExtraRetain() } }
    for object in made { object.awakeFromNib() }
    if policy.wakesOwner { owner?.awakeFromNib() }
    return withExtendedLifetime(instances) { topLevel }
  }

  private func instances(of nib: Nib, owner: NibObject?, externalObjects: [String: NibObject])
    throws -> Instances
  {
    var instances = Instances()
    for object in nib.objects {
      // What lies inside a prototype or a placeholder is not made.
      let parentIsMade =
        object.parent.map { nib.objects[$0].role == .object && instances.objects[$0] != nil }
        ?? true
      let instance: NibObject? =
        switch object.role {
        case .object: parentIsMade && !object.isPrototype ? try make(object) : nil
        case .owner: owner
        case .application: externalObjects["NSApplication"]
        case .external: object.identifier.flatMap { externalObjects[$0] }
        default: nil
        }
      instances.objects.append(instance)
    }
    return instances
  }

  private func make(_ object: Nib.Object) throws -> NibObject {
    let maker =
      object.module.flatMap { makers["\($0).\(object.className)"] } ?? makers[object.className]
    let instance = try maker?() ?? NibObject()
    guard instance.source == nil else {
      throw NibError(
        .mismatch,
        "the closure registered for '\(object.className)' must make a new object each time")
    }
    instance.source = object
    return instance
  }
}

/// The objects of one load, at the positions that the nib gives them.
struct Instances {
  /// `nil` for a prototype, and for a placeholder that nothing was supplied for.
  var objects: [NibObject?] = []

  /// Gives each object to its parent, or to the controller of its scene.
  func assemble(_ nib: Nib) {
    for object in nib.objects where object.role == .object {
      guard let instance = objects[object.index] else { continue }
      if let parent = object.parent {
        instance.parent = objects[parent]
        objects[parent]?.children.append(instance)
      } else if let controller = nib.sceneController(keeping: object) {
        objects[controller]?.kept.append(instance)
      }
    }
  }
}

extension NibObject {
  /// Sets the runtime attributes that the class declares, and returns the faults.
  func applyAttributes() -> [NibError] {
    guard let source, !source.attributes.isEmpty else { return [] }
    let members = members.reversed()
    return source.attributes.compactMap { attribute in
      for member in members where member.name == attribute.keyPath {
        guard case .attribute(let set) = member.kind else { continue }
        if set(attribute) { return nil }
        let message =
          "\(typeName) cannot take the \(attribute.type) of the attribute '\(member.name)'"
        return NibError(.mismatch, message, line: source.line)
      }
      return nil
    }
  }
}
