import MortalNib
import MortalReport

/// A nib for programs: flat lists of objects and connections that refer to each other by id.
///
/// Fields may be added, but none is ever renamed or removed.
struct NibJSON: Encodable {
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

  static func render(_ nib: Nib, ownership: NibOwnership?) throws -> [UInt8] {
    var json = Self(nib)
    (json.policy, json.notes) = (ownership?.policy.description, ownership?.notes)
    json.ownership = ownership?.entries.map {
      Ownership(
        object: $0.object.id, fate: $0.fate.rawValue, ownerMust: $0.ownerMust, keptBy: $0.keptBy,
        unretainedBy: $0.unretainedBy)
    }
    return Array(try JSONText.readable(json).utf8)
  }

  private init(_ nib: Nib, identifier: String? = nil) {
    (format, platform, self.identifier) = (
      nib.format.description, nib.platform.description, identifier
    )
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
      (id, role, self.class) = (object.id, object.role.description, object.className)
      (stockClass, customClass, module) = (object.stockClass, object.customClass, object.module)
      (label, identifier, parent) = (
        object.label, object.identifier, object.parent.map { nib.objects[$0].id }
      )
      (topLevel, prototype, scene, line) = (
        object.isTopLevel, object.isPrototype, object.scene, object.line
      )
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
      (kind, label, source) = (
        connection.kind.description, connection.label, nib.objects[connection.source].id
      )
      (destination, destinations) = (ends[0], ends.count > 1 ? ends : nil)
      (detail, line) = (connection.detail, connection.line)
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
