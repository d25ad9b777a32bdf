import MortalNib
import MortalReport

/// Writes a nib for people: the tree of its objects, its connections, and who keeps what.
package struct NibOutline {
  /// The most keepers that are listed for one object.
  private static let longestList = 4

  private let nib: Nib
  private var text = IndentedText()

  /// With a policy, the outline also says who keeps each top-level object.
  package static func render(_ nib: Nib, policy: NibPolicy?) -> [UInt8] {
    var outline = Self(nib: nib)
    let objects = nib.objects.count { $0.role == .object }.counting("object")
    let connections = nib.connections.count.counting("connection")
    outline.write("\(nib.format) for \(nib.platform): \(objects), \(connections)")
    outline.writeContents(depth: 0)
    if let policy { outline.write(NibOwnership(of: nib, under: policy)) }
    return outline.text.bytes
  }

  private mutating func writeContents(depth: Int) {
    writeObjects(depth: depth)
    if !nib.connections.isEmpty { write(heading: "Connections", depth: depth) }
    for connection in nib.connections { write(line(for: connection), depth: depth + 1) }
    // The reader limits how deeply nibs are embedded.
    for embedded in nib.embedded {
      let name = embedded.identifier.map { " \"\($0)\"" } ?? ""
      write(heading: "Embedded nib" + name, depth: depth)
      var inner = Self(nib: embedded.nib)
      swap(&inner.text, &text)
      inner.writeContents(depth: depth + 1)
      swap(&inner.text, &text)
    }
  }

  private mutating func writeObjects(depth outer: Int) {
    var depths: [Int] = []
    var lastScene: Int?
    if nib.scenes.isEmpty, !nib.objects.isEmpty { write(heading: "Objects", depth: outer) }
    for object in nib.objects {
      if let number = object.scene, number != lastScene {
        let scene = nib.scenes[number]
        let name = scene.identifier.map { "\"\($0)\"" } ?? "\(number + 1)"
        write(heading: "Scene \(name)" + (scene.isInitial ? " (initial)" : ""), depth: outer)
        lastScene = number
      }
      let depth = (object.parent.map { depths[$0] } ?? outer) + 1
      depths.append(depth)
      if object.role != .storyboard { write(line(for: object), depth: depth) }
      for attribute in object.attributes {
        let value = attribute.value.map { attribute.type == "string" ? "\"\($0)\"" : $0 }
        write(".\(attribute.keyPath) = \(value ?? attribute.type)", depth: depth + 1)
      }
    }
  }

  private func line(for object: Nib.Object) -> String {
    var facts: [String] = []
    if let custom = object.customClass {
      facts.append(object.role.title == nil ? object.stockClass : custom)
    }
    if object.role == .external { facts.append("external") }
    if object.role == .sceneReference { facts.append("in another file") }
    if object.isPrototype { facts.append("prototype") }
    return object.name + (facts.isEmpty ? "" : " (\(facts.joined(separator: ", ")))")
      + " #\(object.id)" + Self.place(object.line)
  }

  private func line(for connection: Nib.Connection) -> String {
    let label = [connection.label, connection.detail.map { "(\($0))" } ?? ""].filter { !$0.isEmpty }
    let ends = connection.destinations.map(reference).joined(separator: ", ")
    return ([connection.kind.description] + label).joined(separator: " ")
      + "  \(reference(to: connection.source)) → \(ends)" + Self.place(connection.line)
  }

  private func reference(to index: Int) -> String {
    let object = nib.objects[index]
    return object.role.title ?? "\(object.className) #\(object.id)"
  }

  private static func place(_ line: Int?) -> String { line.map { ", line \($0)" } ?? "" }

  private mutating func write(_ ownership: NibOwnership) {
    write(heading: "Top-level objects under \(ownership.policy)", depth: 0)
    if ownership.entries.isEmpty { write("none", depth: 1) }
    for entry in ownership.entries {
      write("\(entry.object.name) #\(entry.object.id)", depth: 1)
      write(
        entry.keptBy.isEmpty ? ["only the array that loading returns"] : entry.keptBy,
        as: "kept by:     ")
      if entry.fate == .freedUnlessKept { write(entry.unretainedBy, as: "not kept by: ") }
      write([entry.ownerMust], as: "to do:       ")
    }
    for note in ownership.notes { write("note: \(note)", depth: 1) }
  }

  private mutating func write(_ list: [String], as label: String) {
    let rest = list.count - Self.longestList
    let lines = rest > 1 ? list.prefix(Self.longestList) + ["and \(rest.grouped) more"] : list
    for (position, line) in lines.enumerated() {
      write((position == 0 ? label : String(repeating: " ", count: label.count)) + line, depth: 2)
    }
  }

  private mutating func write(heading: String, depth: Int) {
    if depth == 0 { write("") }
    write(heading, depth: depth)
  }

  private mutating func write(_ line: String, depth: Int = 0) {
    text.write(line, depth: depth)
  }
}
