import Foundation
import MortalReport
import MortalSystem

/// The contents of a `.mortal.json`. People store these files, so keys may only be added.
package struct Configuration: Sendable {
  package static let fileName = ".mortal.json"
  private static let sizeLimit = 16 << 20

  var exclude: [Glob] = []
  var include: [Glob] = []
  var disabled: Set<Rule> = []
  /// The project's own rows for the table of what frameworks retain.
  var rows: [FrameworkRow] = []
  var immortal: [String] = []

  /// The components of the real path of the folder that the patterns start from.
  private var folder: [String]?

  package init() {}

  package init(path: String) throws(CheckError) {
    var bytes: [UInt8] = []
    do {
      bytes = try WholeFile.read(path, limit: Self.sizeLimit) { $0.mayOpen(with: "{") }
      self = try JSONDecoder().decode(Document.self, from: Data(bytes)).configuration
    } catch let error as DecodingError {
      throw CheckError("cannot use '\(path)': \(error.explanation(in: bytes))")
    } catch {
      throw CheckError("cannot use '\(path)': \(error)")
    }
    let parent = FileSystem.url(of: path).deletingLastPathComponent()
    folder = parent.resolvingSymlinksInPath().pathComponents
  }

  /// The nearest configuration file in or above a path, up to the top of its repository.
  package static func find(from path: String) -> String? {
    var folder = FileSystem.url(of: path).resolvingSymlinksInPath()
    while true {
      let file = folder.appending(path: fileName).path
      if FileManager.default.fileExists(atPath: file) { return file }
      let isRepository = FileManager.default.fileExists(atPath: folder.appending(path: ".git").path)
      if isRepository || folder.pathComponents.count <= 1 { return nil }
      folder.deleteLastPathComponent()
    }
  }

  /// The components that the patterns see of a path, or `nil` if there is no configuration file.
  ///
  /// For a path outside the configuration's folder, the patterns start from that path.
  func components(of path: String) -> [String]? {
    guard let folder else { return nil }
    let real = FileSystem.url(of: path).resolvingSymlinksInPath().pathComponents
    return real.starts(with: folder) ? Array(real.dropFirst(folder.count)) : []
  }

  /// Whether the patterns start from a folder, or from one inside it.
  func lies(in path: String) -> Bool {
    let real = FileSystem.url(of: path).resolvingSymlinksInPath().pathComponents
    return folder?.starts(with: real) == true
  }

  /// The same configuration for a copy of a folder. Both paths are real ones.
  func moved(from original: String, to copy: String) -> Configuration {
    let prefix = FileSystem.url(of: original).pathComponents
    guard let folder, folder.starts(with: prefix) else { return self }
    var moved = self
    moved.folder = FileSystem.url(of: copy).pathComponents + folder.dropFirst(prefix.count)
    return moved
  }

  func includes(_ components: [String]) -> Bool { include.contains { $0.covers(components) } }
}

// MARK: - Decoding

/// The file's top-level object.
private struct Document: Decodable {
  private static let version = 1

  var configuration = Configuration()

  init(from decoder: any Decoder) throws {
    let object = try decoder.container(keyedBy: Key.self)
    let version = try object.decodeIfPresent(Int.self, forKey: "version") ?? Self.version
    guard version == Self.version else {
      throw CheckError("it has version \(version), and this mortal reads version \(Self.version)")
    }
    try object.refuseKeys(otherThan: "version exclude include disable immortal keeps".words)

    configuration.exclude = try object.patterns(for: "exclude")
    configuration.include = try object.patterns(for: "include")
    configuration.immortal = try object.strings(for: "immortal")
    configuration.rows = try object.decodeIfPresent([Row].self, forKey: "keeps")?.map(\.row) ?? []
    configuration.disabled = Set(try object.strings(for: "disable").map(Self.rule))
  }

  private static func rule(named name: String) throws -> Rule {
    if let rule = Rule(rawValue: name), Rule.ofSource.contains(rule) { return rule }
    let known = Rule.ofSource.map(\.rawValue).joined(separator: ", ")
    throw CheckError("unknown rule '\(name)' in 'disable'; the rules are \(known)")
  }
}

/// An entry of `keeps`.
private struct Row: Decodable {
  private static let holders: [String: FrameworkRow.Holder] = [
    "receiver": .receiver, "result": .result,
  ]

  let row: FrameworkRow

  init(from decoder: any Decoder) throws {
    let object = try decoder.container(keyedBy: Key.self)
    try object.refuseKeys(otherThan: ["call", "argument", "by"])
    let call = try object.decode(String.self, forKey: "call")
    let argument = try object.decode(String.self, forKey: "argument")
    let holderName = try object.decode(String.self, forKey: "by")

    guard let holder = Self.holders[holderName] else {
      throw CheckError("'by' is '\(holderName)', and must be 'receiver' or 'result'")
    }
    let parts = call.split(separator: ".", omittingEmptySubsequences: false)
    guard parts.count <= 2, parts.allSatisfy(Self.isIdentifier) else {
      throw CheckError("'call' is '\(call)', and must be like 'Type.method', 'method' or 'Type'")
    }
    guard Self.isIdentifier(argument[...]) else {
      throw CheckError("'argument' is '\(argument)', and must be a label with no colon, or '_'")
    }
    row = FrameworkRow(call, keeps: argument, by: holder)
  }

  private static func isIdentifier(_ text: Substring) -> Bool {
    !text.isEmpty && text.allSatisfy { $0.isLetter || $0.isNumber || $0 == "_" }
  }
}

/// Any key, so that an unknown key can be named.
private struct Key: CodingKey, ExpressibleByStringLiteral {
  let stringValue: String
  var intValue: Int? { nil }

  init(stringValue: String) { self.stringValue = stringValue }
  init(stringLiteral text: String) { stringValue = text }
  init?(intValue: Int) { nil }
}

extension KeyedDecodingContainer {
  /// A misspelled key must not be ignored.
  fileprivate func refuseKeys(otherThan known: [String]) throws(CheckError) {
    let unknown = allKeys.map(\.stringValue).filter { !known.contains($0) }
    guard let first = unknown.min() else { return }
    throw CheckError("unknown key '\(first)'; the keys are \(known.joined(separator: ", "))")
  }

  fileprivate func strings(for key: K) throws -> [String] {
    try decodeIfPresent([String].self, forKey: key) ?? []
  }

  fileprivate func patterns(for key: K) throws -> [Glob] {
    try strings(for: key).map { pattern in
      guard let glob = Glob(pattern) else {
        throw CheckError("'\(key.stringValue)' has an empty pattern")
      }
      return glob
    }
  }
}

extension DecodingError {
  /// As in `'exclude[0]' must be a string`.
  fileprivate func explanation(in file: [UInt8]) -> String {
    switch self {
    case .keyNotFound(let key, let context):
      "\(Self.name(of: context.codingPath)) lacks the key '\(key.stringValue)'"
    case .typeMismatch(let type, let context), .valueNotFound(let type, let context):
      "\(Self.name(of: context.codingPath)) must be \(Self.name(of: type))"
    case .dataCorrupted: "it is not valid JSON, at line \(Self.lineOfSyntaxError(in: file))"
    @unknown default: "\(self)"
    }
  }

  /// On Linux only `JSONSerialization` says where an error is, and only in its message. It names no
  /// place if the file ends too soon.
  private static func lineOfSyntaxError(in file: [UInt8]) -> Int {
    var offset = file.count - 1
    do {
      _ = try JSONSerialization.jsonObject(with: Data(file))
    } catch {
      let details = (error as NSError).userInfo
      let words = (details[NSDebugDescriptionErrorKey] as? String)?.split { !$0.isNumber }
      let stated =
        details["NSJSONSerializationErrorIndex"] as? Int ?? words?.last.flatMap { Int($0) }
      offset = stated ?? offset
    }
    return file.prefix(max(offset, 0)).count { $0 == UInt8(ascii: "\n") } + 1
  }

  private static func name(of keys: [any CodingKey]) -> String {
    guard !keys.isEmpty else { return "the file" }
    let path = keys.map { key in key.intValue.map { "[\($0)]" } ?? "." + key.stringValue }
    return "'\(path.joined().dropFirst())'"
  }

  private static func name(of type: any Any.Type) -> String {
    if type == String.self { return "a string" }
    if type == Int.self { return "a number" }
    return type is any RandomAccessCollection.Type ? "a list" : "an object"
  }
}
