import MortalReport
import MortalSystem

/// New contents for a source file, with the contents that they were worked out from.
package struct FileChange: Sendable {
  package let path: String
  let original: [UInt8]
  var edited: [UInt8]
  /// How many findings the change mends.
  package internal(set) var findingCount = 0

  package var diff: [UInt8] {
    UnifiedDiff.render(path: normalized(path), from: original, to: edited)
  }

  /// Replaces the file whole, or else leaves it as it is.
  package func write() throws(CheckError) {
    let wasReplaced: Bool
    do {
      // A file that has been deleted must not come back.
      _ = try FileSystem.status(of: path)
      wasReplaced = try WholeFile.replace(path, with: edited) { $0 == original }
    } catch {
      throw CheckError("did not fix '\(path)': \(error)")
    }
    guard wasReplaced else {
      throw CheckError("did not fix '\(path)', which has changed since it was read. Run again")
    }
  }
}
