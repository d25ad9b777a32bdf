import MortalReport

extension Configuration {
  /// The file's top-level object.
  struct Document: Decodable {
    private static let newestVersion = 1

    var contents = Configuration()

    init(from decoder: any Decoder) throws {
      let object = try decoder.container(keyedBy: Key.self)
      let version = try object.decodeIfPresent(Int.self, forKey: "version") ?? 1
      guard version == Self.newestVersion else {
        throw CheckError("it has version \(version), and this mortal reads version 1")
      }
      try object.allow("version exclude include disable immortal keeps".words)
      func list(_ key: Key) throws -> [String] {
        try object.decodeIfPresent([String].self, forKey: key) ?? []
      }
      func patterns(_ key: Key) throws -> [Glob] {
        try list(key).map { pattern in
          guard !pattern.pathComponents.isEmpty else {
            throw CheckError("'\(key.stringValue)' has an empty pattern")
          }
          return Glob(pattern)
        }
      }
      (contents.exclude, contents.include) = (try patterns("exclude"), try patterns("include"))
      contents.immortal = try list("immortal")
      contents.keeps = try object.decodeIfPresent([Entry].self, forKey: "keeps")?.map(\.row) ?? []
      contents.disabled = Set(
        try list("disable").map { name in
          if let rule = Rule(rawValue: name), Rule.ofSource.contains(rule) { return rule }
          let known = Rule.ofSource.map(\.rawValue).joined(separator: ", ")
          throw CheckError("unknown rule '\(name)' in 'disable'; the rules are \(known)")
        })
    }
  }

  /// One more row for the table of what frameworks keep.
  private struct Entry: Decodable {
    let row: Keeping

    init(from decoder: any Decoder) throws {
      let object = try decoder.container(keyedBy: Key.self)
      try object.allow(["call", "argument", "by"])
      let call = try object.decode(String.self, forKey: "call")
      let argument = try object.decode(String.self, forKey: "argument")
      let by = try object.decode(String.self, forKey: "by")
      guard let keeper = ["receiver": Keeping.Keeper.receiver, "result": .result][by] else {
        throw CheckError("'by' is '\(by)', and must be 'receiver' or 'result'")
      }
      let parts = call.split(separator: ".", omittingEmptySubsequences: false)
      guard (1...2).contains(parts.count), parts.allSatisfy(Self.isName) else {
        throw CheckError("'call' is '\(call)', and must be like 'Type.method', 'method' or 'Type'")
      }
      guard Self.isName(argument[...]) else {
        throw CheckError("'argument' is '\(argument)', and must be a label with no colon, or '_'")
      }
      row = Keeping(call, keeps: argument, by: keeper)
    }

    private static func isName(_ text: Substring) -> Bool {
      !text.isEmpty && text.allSatisfy { $0.isLetter || $0.isNumber || $0 == "_" }
    }
  }
}

private struct Key: CodingKey, ExpressibleByStringLiteral {
  let stringValue: String
  var intValue: Int? { nil }

  init(stringValue: String) { self.stringValue = stringValue }
  init(stringLiteral text: String) { stringValue = text }
  init?(intValue: Int) { nil }
}

extension KeyedDecodingContainer {
  /// A key that is misspelled must not be passed over.
  fileprivate func allow(_ known: [String]) throws(CheckError) {
    guard let unknown = allKeys.map(\.stringValue).filter({ !known.contains($0) }).min() else {
      return
    }
    throw CheckError("unknown key '\(unknown)'; the keys are \(known.joined(separator: ", "))")
  }
}

extension Rule {
  /// The rules of `mortal check`.
  package static let ofSource = Array(allCases.drop { $0 != .closureCycle })
}
