import Foundation
import MortalNib
import TestSupport
import Testing

extension Nib {
  /// The objects that loading makes, indented by depth.
  var tree: [String] {
    objects.filter { $0.role == .object }.map { object in
      let depth = sequence(first: object) { $0.parent.map { objects[$0] } }.count { _ in true }
      return String(repeating: " ", count: depth - 1) + object.className
    }
  }

  var links: [String] {
    connections.map { connection in
      let ends = connection.destinations.map { objects[$0].role.title ?? objects[$0].className }
      let source = objects[connection.source]
      return "\(source.role.title ?? source.className) \(connection.kind) \(connection.label)"
        + (connection.detail.map { " (\($0))" } ?? "") + " " + ends.joined(separator: "+")
    }
  }

  func object(_ id: String) throws -> Object { try #require(objects.first { $0.id == id }) }
}

/// A new folder with these files in it.
func folder(of files: [String: [UInt8]]) throws -> URL {
  let folder = Workspace.newFolder()
  for (name, bytes) in files { try Data(bytes).write(to: folder.appending(path: name)) }
  return folder
}

func refusal(_ bytes: some Sequence<UInt8>) throws -> NibError {
  try #require(throws: NibError.self) { try Nib(data: Data(bytes)) }
}
