import MortalReport
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// The contents of a `.mortal.json`. People store these files, so keys may only be added.
package struct Configuration: Sendable {
  package static let fileName = ".mortal.json"

  var exclude: [Glob] = []
  var include: [Glob] = []
  var disabled: Set<Rule> = []
  var keeps: [Keeping] = []
  var immortal: [String] = []

  /// The components of the real path of the folder that the patterns start from.
  private var folder: [Substring]?

  package init() {}

  package init(path: String) throws(CheckError) {
    do {
      let bytes = try WholeFile.read(path, limit: 16 << 20) { $0.mayOpen(with: "{") }
      self = try JSONDecoder().decode(Document.self, from: Data(bytes)).contents
    } catch let error as DecodingError {
      throw CheckError("cannot use '\(path)': \(Self.explanation(of: error))")
    } catch {
      throw CheckError("cannot use '\(path)': \(error)")
    }
    let folder = path.lastIndex(of: "/").map { String(path[...$0]) } ?? "."
    self.folder = FileSystem.resolved(folder)?.pathComponents
  }

  /// The nearest configuration file in or above a path, up to the top of its repository.
  package static func find(from path: String) -> String? {
    var components = FileSystem.resolved(path)?.pathComponents ?? []
    while true {
      let folder = components.map { "/\($0)" }.joined() + "/"
      if access(folder + fileName, F_OK) == 0 { return folder + fileName }
      if access(folder + ".git", F_OK) == 0 || components.popLast() == nil { return nil }
    }
  }

  /// The path from the configuration's folder. One outside it starts afresh.
  func components(of path: String) -> [Substring]? {
    guard let folder, let real = FileSystem.resolved(path)?.pathComponents else { return nil }
    return real.starts(with: folder) ? Array(real.dropFirst(folder.count)) : []
  }

  func excludes(_ components: [Substring]) -> Bool { exclude.contains { $0.covers(components) } }
  func includes(_ components: [Substring]) -> Bool { include.contains { $0.covers(components) } }

  private static func explanation(of error: DecodingError) -> String {
    func place(_ keys: [any CodingKey]) -> String {
      let path = keys.map { key in key.intValue.map { "[\($0)]" } ?? "." + key.stringValue }
      return keys.isEmpty ? "the file" : "'\(path.joined().dropFirst())'"
    }
    switch error {
    case .keyNotFound(let key, let context):
      return "\(place(context.codingPath)) lacks the key '\(key.stringValue)'"
    case .typeMismatch(let type, let context), .valueNotFound(let type, let context):
      let names = ["Str": "a string", "Int": "a number", "Arr": "a list"]
      return "\(place(context.codingPath)) must be "
        + (names[String("\(type)".prefix(3))] ?? "an object")
    case .dataCorrupted: return "it is not valid JSON"
    @unknown default: return "\(error)"
    }
  }
}
