import Foundation
import MortalNib
import TestSupport
import Testing

/// Files from public projects, against what independent readers found in them.
@Suite(.enabled(if: Workspace.hasSharedData, "the real files are not beside the repository"))
struct RealFileTests {
  private static let folder = Workspace.sharedData.appending(path: "nibs")

  private static func rows(of table: String) throws -> [[String]] {
    try String(contentsOf: folder.appending(path: table), encoding: .utf8).split(separator: "\n")
      .dropFirst().map { $0.split(separator: "\t").map(String.init) }
  }

  private static func open(_ path: String) throws -> Nib {
    try Nib(contentsOf: folder.appending(path: path))
  }

  private static func count(_ kind: Nib.Connection.Kind, in nibs: [Nib]) -> String {
    String(nibs.flatMap(\.connections).count { $0.kind == kind })
  }

  @Test func eachHasTheExpectedFormatAndConnections() throws {
    let rows = try Self.rows(of: "expected.tsv")
    #expect(rows.count >= 70)
    for row in rows {
      if row[1] == "typedstream" {
        #expect(#expect(throws: NibError.self) { try Self.open(row[0]) }?.code == .typedStream)
        continue
      }
      let nib = try Self.open(row[0])
      let counts = [.outlet, .outletCollection, .action].map {
        row[3] == "-" ? "-" : Self.count($0, in: [nib])
      }
      #expect([row[0], "\(nib.format)", "\(nib.platform)"] + counts == row)
      #expect(nib.warnings == [])
    }
  }

  @Test func eachHasTheExpectedBindingsAndEmbeddedNibs() throws {
    for row in try Self.rows(of: "extras.tsv") {
      let nib = try Self.open(row[0])
      let inner = nib.embedded.map(\.nib)
      #expect(
        [row[0], Self.count(.binding, in: [nib]), "\(inner.count)", Self.count(.outlet, in: inner)]
          == row)
    }
  }

  @Test func aCompiledFileDiffersFromItsSourceOnlyAsListed() throws {
    func labels(_ path: String) throws -> [String: Int] {
      let wired = try Self.open(path).connections.filter { $0.kind.isOutlet || $0.kind == .action }
      return Dictionary(wired.map { ($0.label, 1) }, uniquingKeysWith: +)
    }
    func surplus(_ first: [String: Int], over second: [String: Int]) -> String {
      let differences: [(String, Int)] = first.map { ($0, $1 - second[$0, default: 0]) }
      let extra = differences.filter { $1 > 0 }.sorted(by: <)
      return extra.isEmpty ? "-" : extra.map { "\($0)*\($1)" }.joined(separator: ",")
    }
    for row in try Self.rows(of: "PAIRS.tsv") {
      let (source, compiled) = (try labels(row[0]), try labels(row[1]))
      #expect(
        [surplus(source, over: compiled), surplus(compiled, over: source)] == Array(row[3...]),
        "\(row[1])")
    }
  }

  @Test func eachLoadsUnderEveryPolicyAndLeavesNothing() throws {
    for row in try Self.rows(of: "expected.tsv") where row[1] != "typedstream" {
      let nib = try Self.open(row[0])
      for policy in NibPolicy.all {
        let made = try Census.expectAllFreed(loading: nib, under: policy)
        #expect(made >= max(1, nib.topLevelObjects.count), "\(row[0]) under \(policy)")
      }
    }
  }
}
