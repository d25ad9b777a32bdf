import MortalNib
import MortalReport

/// A nib for programs: flat lists of objects and connections that refer to each other by id.
///
/// Fields may be added, but none is ever renamed or removed.
package struct NibJSON: Encodable {
  private let schema = 1
  private let format, platform: String
  private let objects: [Object]
  private let connections: [Connection]
  private let scenes: [Scene]
  private let embeddedNibs: [NibJSON]
  private let warnings: [Warning]
  private var identifier, policy: String?
  private var ownership: [Ownership]?
  private var notes: [String]?

  /// With a policy, the JSON also says who keeps each top-level object.
  package static func render(_ nib: Nib, policy: NibPolicy?) throws -> [UInt8] {
    let ownership = policy.map { NibOwnership(of: nib, under: $0) }
    var json = Self(nib)
    json.policy = policy?.description
    json.notes = ownership?.notes
    json.ownership = ownership?.entries.map {
      Ownership(
        object: $0.object.id, fate: $0.fate.rawValue, ownerMust: $0.ownerMust, keptBy: $0.keptBy,
        unretainedBy: $0.unretainedBy)
    }
    return Array(try JSONText.readable(json).utf8)
  }

  private init(_ nib: Nib, identifier: String? = nil) {
    format = nib.format.description
    platform = nib.platform.description
    self.identifier = identifier
    objects = nib.objects.map { Object($0, in: nib) }
    connections = nib.connections.map { Connection($0, in: nib) }
    scenes = nib.scenes.map {
      Scene(
        identifier: $0.identifier, controller: $0.controller.map { nib.objects[$0].id },
        initial: $0.isInitial)
    }
    embeddedNibs = nib.embedded.map { Self($0.nib, identifier: $0.identifier) }
    warnings = nib.warnings.map { Warning(message: $0.message, file: $0.file, line: $0.line) }
  }

  private struct Object: Encodable {
    let id, role, `class`, stockClass: String
    let customClass, module, label, identifier, parent: String?
    let topLevel, prototype: Bool
    let scene, line: Int?
    let attributes: [Attribute]?

    init(_ object: Nib.Object, in nib: Nib) {
      id = object.id
      role = object.role.description
      self.class = object.className
      stockClass = object.stockClass
      customClass = object.customClass
      module = object.module
      label = object.label
      identifier = object.identifier
      parent = object.parent.map { nib.objects[$0].id }
      topLevel = object.isTopLevel
      prototype = object.isPrototype
      scene = object.scene
      line = object.line
      let all = object.attributes.map {
        Attribute(keyPath: $0.keyPath, type: $0.type, value: $0.value)
      }
      attributes = all.isEmpty ? nil : all
    }
  }

  private struct Connection: Encodable {
    let kind, label, source, destination: String
    let destinations: [String]?
    let detail: String?
    let line: Int?

    init(_ connection: Nib.Connection, in nib: Nib) {
      let ends = connection.destinations.map { nib.objects[$0].id }
      kind = connection.kind.description
      label = connection.label
      source = nib.objects[connection.source].id
      destination = ends[0]
      destinations = ends.count > 1 ? ends : nil
      detail = connection.detail
      line = connection.line
    }
  }

  private struct Attribute: Encodable {
    let keyPath, type: String
    let value: String?
  }

  private struct Scene: Encodable {
    let identifier, controller: String?
    let initial: Bool
  }

  private struct Warning: Encodable {
    let message: String
    let file: String?
    let line: Int?
  }

  private struct Ownership: Encodable {
    let object, fate, ownerMust: String
    let keptBy, unretainedBy: [String]
  }
}
