import Foundation
import MortalArchive

/// Saves and loads a league beside JSON and `NSKeyedArchiver`, and then at ten times the size.
enum ArchiveBenchmark {
  /// Set in a second process, which prints the memory that a league of so many teams needs.
  private static let teamsVariable = "MORTAL_BENCHMARK_TEAMS"
  private static let file = FileManager.default.temporaryDirectory.appending(
    path: "\(UUID()).archive")

  @Sendable static func run() throws {
    defer { try? FileManager.default.removeItem(at: file) }
    if let teamCount = ProcessInfo.processInfo.environment[teamsVariable].flatMap(Int.init) {
      let league = League(LeagueTree(teamCount: teamCount))
      let before = try kilobytes("VmRSS")
      _ = try saveAndLoad(league)
      return print(try kilobytes("VmHWM") - before)
    }

    let tree = LeagueTree(teamCount: 120)
    let league = League(tree)
    let largeLeague = League(LeagueTree(teamCount: 1200))
    var ours: [Double] = []
    var json: [Double] = []
    var large: [Double] = []
    var keyed: [Double] = []
    for round in 0..<11 {
      ours.append(try saveAndLoad(league))
      json.append(try encodeAndDecode(tree))
      large.append(try saveAndLoad(largeLeague))
      // `NSKeyedArchiver` is too slow for more rounds.
      if round < 3 { keyed.append(try archiveAndUnarchive(league)) }
    }
    let memory = try [120, 1200].map { teamCount in
      let output = try Measurement.require([
        "\(teamsVariable)=\(teamCount)", CommandLine.arguments[0], "archive",
      ])
      return (Double(output.filter(\.isNumber)) ?? .nan) / 1024
    }

    print("\n| Save and load a league | Mortal | Peer | Ratio | Target |\n|---|---|---|---|---|")
    row("120 teams; `JSONEncoder` and `JSONDecoder`", ours.median, json.median, "ms", target: 1)
    row(
      "120 teams; `NSKeyedArchiver` and `NSKeyedUnarchiver`", ours.median, keyed.median, "ms",
      target: 1 / 15)
    row("time for 1,200 teams; for 120", large.median, ours.median, "ms", target: 12)
    row("memory for 1,200 teams; for 120", memory[1], memory[0], "MB", target: 12)
  }

  private static func row(
    _ name: String, _ ours: Double, _ peer: Double, _ unit: String, target: Double
  ) {
    print(
      String(
        format: "| \(name) | %.0f \(unit) | %.0f \(unit) | %.3g | %.3g |", ours, peer, ours / peer,
        target))
  }

  private static func saveAndLoad(_ league: League) throws -> Double {
    let (copy, milliseconds) = try time {
      try Archive.save(league, to: file)
      return try Archive.load(League.self, from: file)
    }
    precondition(copy.games.count == league.games.count && copy.teams[0].league === copy)
    Archive.dismantle(copy)
    return milliseconds
  }

  private static func encodeAndDecode(_ tree: LeagueTree) throws -> Double {
    try time { try JSONDecoder().decode(LeagueTree.self, from: JSONEncoder().encode(tree)) }
      .milliseconds
  }

  private static func archiveAndUnarchive(_ league: League) throws -> Double {
    let (copy, milliseconds) = try time {
      let data = try NSKeyedArchiver.archivedData(
        withRootObject: league, requiringSecureCoding: false)
      let unarchiver = try NSKeyedUnarchiver(forReadingFrom: data)
      unarchiver.requiresSecureCoding = false
      return unarchiver.decodeObject(forKey: NSKeyedArchiveRootObjectKey) as? League
    }
    precondition(copy?.games.count == league.games.count)
    return milliseconds
  }

  /// Processor time, which leaves out the wait for the disk.
  private static func time<Result>(_ body: () throws -> Result) rethrows -> (
    result: Result, milliseconds: Double
  ) {
    let start = clock()
    return (try body(), Double(clock() - start) / 1000)
  }

  private static func kilobytes(_ field: String) throws -> Int {
    let status = try FileHandle(forReadingFrom: URL(filePath: "/proc/self/status")).readToEnd()
    let line = String(decoding: status ?? Data(), as: UTF8.self).split(separator: "\n").first {
      $0.hasPrefix(field)
    }
    return line.flatMap { Int($0.filter(\.isNumber)) } ?? 0
  }
}
