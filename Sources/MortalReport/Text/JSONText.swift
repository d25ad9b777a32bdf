#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Writes JSON in which no name can command a terminal.
package enum JSONText {
  package static func readable(_ document: some Encodable) throws -> String {
    try text(document, formatting: .prettyPrinted, alsoEscaping: "") + "\n"
  }

  /// JSON on one line that cannot end the `<script>` element which it stands in.
  static func embedded(_ document: some Encodable) throws -> String {
    try text(document, formatting: [], alsoEscaping: "<")
  }

  private static func text(
    _ document: some Encodable, formatting: JSONEncoder.OutputFormatting,
    alsoEscaping special: String
  ) throws -> String {
    let encoder = JSONEncoder()
    encoder.outputFormatting = formatting.union([.sortedKeys, .withoutEscapingSlashes])
    // The encoder escapes only ASCII's control characters, so any line feed is its own.
    return String(decoding: try encoder.encode(document), as: UTF8.self).escaping(special) {
      $0 == "\n" ? "\n" : $0.asJSONEscape
    }
  }
}
