import Foundation
import TestSupport

/// Archives from public repositories, with what another reader found in them.
enum Corpus {
  struct Row: CustomStringConvertible {
    let url: URL
    let objectCount: Int?
    let top, classes: [String]

    var description: String { url.lastPathComponent }
  }

  static let folder = Workspace.sharedData.appending(path: "archives")

  static let rows: [Row] = {
    let table =
      (try? String(contentsOf: folder.appending(path: "expected.tsv"), encoding: .utf8)) ?? ""
    return table.split(whereSeparator: \.isNewline).dropFirst().map { line in
      let cells = line.components(separatedBy: "\t")
      let lists = cells[2...].map { $0 == "-" ? [] : $0.split(separator: ",").map(String.init) }
      return Row(
        url: folder.appending(path: cells[0]), objectCount: Int(cells[1]), top: lists[0],
        classes: lists[1])
    }
  }()
}
