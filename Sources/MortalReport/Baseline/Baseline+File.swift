#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// The file format. People commit these files, so every later release must read what this one writes.
extension Baseline {
  /// Why some bytes are not a baseline.
  package struct Damage: Error, CustomStringConvertible {
    package let description: String
  }

  private struct Header: Decodable {
    let mortalBaseline: Int?
  }

  private struct Body: Decodable {
    struct Entry: Decodable {
      let rule: String
      let fingerprint: String
      let file: String?
      /// The chain in words, for whoever reads the file. Nothing depends on it.
      let about: String?
    }

    let findings: [Entry]
  }

  private static let version = 1

  package init(bytes: [UInt8]) throws(Damage) {
    guard let version = try Self.decode(Header.self, from: bytes).mortalBaseline else {
      throw Damage(description: "it has no \"mortalBaseline\" key, so it is not a baseline")
    }
    guard version == Self.version else {
      throw Damage(
        description: "it has version \(version), and this mortal reads version \(Self.version)")
    }
    var entries: [Entry] = []
    for entry in try Self.decode(Body.self, from: bytes).findings {
      guard let fingerprint = Fingerprint(digits: entry.fingerprint) else {
        throw Damage(
          description: "the fingerprint '\(entry.fingerprint.prefix(40))' of entry "
            + "\(entries.count + 1) is not 16 hexadecimal digits")
      }
      entries.append(
        Entry(
          rule: entry.rule, fingerprint: fingerprint, file: entry.file, about: entry.about ?? ""))
    }
    self.init(entries: entries)
  }

  /// JSON with an entry on each line, so that a diff shows what was accepted or fixed.
  package var text: String {
    let lines = entries.map { entry in
      let file = entry.file.map { "\"file\": \($0.asJSONString), " } ?? ""
      return "\n    { \(file)\"rule\": \(entry.rule.asJSONString), "
        + "\"about\": \(entry.about.asJSONString), \"fingerprint\": \"\(entry.fingerprint)\" }"
    }
    return """
      {
        "mortalBaseline": \(Self.version),
        "findings": [\(lines.joined(separator: ","))
        ]
      }

      """
  }

  private static func decode<Part: Decodable>(_: Part.Type, from bytes: [UInt8]) throws(Damage)
    -> Part
  {
    func place(_ context: DecodingError.Context) -> String {
      context.codingPath.lazy.compactMap(\.intValue).first.map { "entry \($0 + 1)" } ?? "it"
    }
    do {
      return try JSONDecoder().decode(Part.self, from: Data(bytes))
    } catch DecodingError.keyNotFound(let key, let context) {
      throw Damage(description: "\(place(context)) has no \"\(key.stringValue)\"")
    } catch DecodingError.typeMismatch(_, let context), DecodingError.valueNotFound(_, let context)
    {
      let key = context.codingPath.last { $0.intValue == nil }?.stringValue
      throw Damage(
        description: key.map { "\(place(context)) has the wrong kind of value in \"\($0)\"" }
          ?? "it is not a JSON object, so it is not a baseline")
    } catch {
      throw Damage(description: whyNotJSON(bytes))
    }
  }

  /// Baselines are committed, so a merge conflict is the usual damage. Its line is reported.
  private static func whyNotJSON(_ bytes: [UInt8]) -> String {
    let lines = bytes.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
    if let marker = lines.firstIndex(where: { $0.starts(with: "<<<<<<<".utf8) }) {
      return "line \(marker + 1) has a merge-conflict marker"
    }
    let isBlank = bytes.allSatisfy { Character(Unicode.Scalar($0)).isWhitespace }
    return isBlank ? "the file is empty" : "it is not valid JSON, or has been cut short"
  }
}
